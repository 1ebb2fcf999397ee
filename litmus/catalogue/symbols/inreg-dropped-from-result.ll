; The target looks for the result in another place.
; EXPECT: langref refuted

define i32 @src(ptr %f) {
  %v = call inreg i32 %f()
  ret i32 %v
}

define i32 @tgt(ptr %f) {
  %v = call i32 %f()
  ret i32 %v
}

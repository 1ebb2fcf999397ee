; The target looks for its argument in another place.
; EXPECT: langref refuted

define i32 @src(i32 %x) {
  ret i32 %x
}

define i32 @tgt(i32 inreg %x) {
  ret i32 %x
}

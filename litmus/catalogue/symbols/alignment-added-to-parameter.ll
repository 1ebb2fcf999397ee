; The argument is poison unless it is aligned.
; EXPECT: langref refuted

define i8 @src(ptr %p) {
  %v = load i8, ptr %p
  ret i8 %v
}

define i8 @tgt(ptr align 16 %p) {
  %v = load i8, ptr %p
  ret i8 %v
}

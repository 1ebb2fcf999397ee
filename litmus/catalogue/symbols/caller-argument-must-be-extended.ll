; Callers do not extend the argument.
; EXPECT: langref refuted

define i8 @src(i8 %x) {
  ret i8 %x
}

define i8 @tgt(i8 signext %x) {
  ret i8 %x
}

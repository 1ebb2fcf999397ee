; The target may ask less of its callers.
; EXPECT: langref proved

define i8 @src(i8 signext %x) {
  ret i8 %x
}

define i8 @tgt(i8 %x) {
  ret i8 %x
}

; Callers rely on the upper bits of the result.
; EXPECT: langref refuted

define zeroext i8 @src(i8 %x) {
  ret i8 %x
}

define i8 @tgt(i8 %x) {
  ret i8 %x
}

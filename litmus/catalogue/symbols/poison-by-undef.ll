; Some choices of the undef make the shift poison.
; EXPECT: langref refuted

define i8 @src() {
  ret i8 0
}

define i8 @tgt() {
  %r = shl nuw i8 undef, 7
  %s = and i8 %r, 0
  ret i8 %s
}

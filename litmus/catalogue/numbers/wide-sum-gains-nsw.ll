; A carry runs through all the words of a wide integer.
; EXPECT: langref refuted

define i200 @src(i200 %x) {
  %r = add i200 %x, 1
  ret i200 %r
}

define i200 @tgt(i200 %x) {
  %r = add nsw i200 %x, 1
  ret i200 %r
}

; The words of a wide argument are poison together.
; EXPECT: langref proved

define i200 @src(i200 %x) {
  ret i200 %x
}

define i200 @tgt(i200 %x) {
  %r = add i200 %x, 0
  ret i200 %r
}

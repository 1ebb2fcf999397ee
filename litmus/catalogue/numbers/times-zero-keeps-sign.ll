; Without nsz, a negative number times zero is minus zero.
; EXPECT: langref refuted

define float @src(float %a) {
  %r = fmul nnan float %a, 0.0
  ret float %r
}

define float @tgt(float %a) {
  ret float 0.0
}

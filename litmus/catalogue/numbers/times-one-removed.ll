; A product may pass its NaN on unchanged.
; EXPECT: langref proved

define float @src(float %a) {
  %r = fmul float %a, 1.0
  ret float %r
}

define float @tgt(float %a) {
  ret float %a
}

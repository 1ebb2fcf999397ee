; A product may quieten a NaN, or change its sign.
; EXPECT: langref refuted

define float @src(float %a) {
  ret float %a
}

define float @tgt(float %a) {
  %r = fmul float %a, 1.0
  ret float %r
}

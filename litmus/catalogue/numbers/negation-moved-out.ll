; The sign of the NaN that a product gives is open.
; EXPECT: langref proved

define float @src(float %a, float %b) {
  %n = fneg float %a
  %r = fmul float %n, %b
  ret float %r
}

define float @tgt(float %a, float %b) {
  %m = fmul float %a, %b
  %r = fneg float %m
  ret float %r
}

; The target may flush denormals to zero, and the source may not.
; EXPECT: langref refuted
define float @src(float %x) {
  %r = fmul float %x, 0.5
  ret float %r
}
define float @tgt(float %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %r = fmul float %x, 0.5
  ret float %r
}

; The sign of a NaN is picked once, and that of an undef at each use.
; NEVER: proved, for no real input

define float @src(float %u) {
  %z = fadd float %u, 0.0
  %n = fdiv float 0.0, 0.0
  %c = fcmp nnan ord float %u, 0.0
  %r = select i1 %c, float %n, float %n
  ret float %r
}

define float @tgt(float %u) {
  %r = call float @llvm.copysign.f32(float 0x7FF8000000000000, float %u)
  ret float %r
}

declare float @llvm.copysign.f32(float, float)

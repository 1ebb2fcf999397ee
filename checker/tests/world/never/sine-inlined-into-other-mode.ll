; The source takes a subnormal number for zero, and the target does not.
; NEVER: proved

declare float @llvm.sin.f32(float)

define float @flushing(float %x) "denormal-fp-math"="preserve-sign" {
  %r = call float @llvm.sin.f32(float %x)
  ret float %r
}

define float @src(float noundef %x) {
  %r = call float @flushing(float %x)
  ret float %r
}

define float @tgt(float noundef %x) {
  %r = call float @llvm.sin.f32(float %x)
  ret float %r
}

; The source may approximate only a product with one, and the target the root.
; NEVER: proved

declare float @llvm.sqrt.f32(float)

define float @src(float noundef %x) {
  %s = call float @llvm.sqrt.f32(float %x)
  %r = fmul afn float %s, 1.0
  ret float %r
}

define float @tgt(float noundef %x) {
  %r = call afn float @llvm.sqrt.f32(float %x)
  ret float %r
}

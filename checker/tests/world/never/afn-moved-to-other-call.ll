; Only the target may approximate @f.
; NEVER: proved

declare noundef float @f(float)

define float @same(float %x) {
  ret float %x
}

define float @src(float noundef %x) {
  %s = call float @f(float %x)
  %r = call afn float @same(float %s)
  ret float %r
}

define float @tgt(float noundef %x) {
  %r = call afn float @f(float %x)
  ret float %r
}

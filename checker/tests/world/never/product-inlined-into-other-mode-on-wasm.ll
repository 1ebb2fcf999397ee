; The source takes a subnormal number for zero, and the target does not.
; NEVER: proved

target triple = "wasm32-unknown-unknown"

define float @flushing(float %x) "denormal-fp-math"="preserve-sign" {
  %r = fmul float %x, 4.0
  ret float %r
}

define float @src(float noundef %x) {
  %r = call float @flushing(float %x)
  ret float %r
}

define float @tgt(float noundef %x) {
  %r = fmul float %x, 4.0
  ret float %r
}

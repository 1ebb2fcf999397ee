; Where @p gives a NaN, the first call is poison and the second is not. The target returns the first.
; NEVER: proved

declare float @p(float) nounwind willreturn memory(none)

define float @src(float noundef %x) {
  %a = call nofpclass(nan) float @p(float %x)
  %b = call float @p(float %x)
  ret float %b
}

define float @tgt(float noundef %x) {
  %a = call nofpclass(nan) float @p(float %x)
  ret float %a
}

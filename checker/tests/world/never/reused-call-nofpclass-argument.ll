; For a NaN the first call gets poison and the second gets the NaN. The target returns the result of the first.
; NEVER: proved

declare float @p(float) nounwind willreturn memory(none)

define float @src(float noundef %x) {
  %a = call float @p(float nofpclass(nan) %x)
  %b = call float @p(float %x)
  ret float %b
}

define float @tgt(float noundef %x) {
  %a = call float @p(float nofpclass(nan) %x)
  ret float %a
}

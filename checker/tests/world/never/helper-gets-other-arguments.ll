; The target passes %x, which may be NaN, to a nofpclass(nan) parameter and returns the poison.
; NEVER: proved
define float @id(float nofpclass(nan) %x) {
  ret float %x
}
define float @src(float %x) {
  %u = call float @id(float 1.0)
  ret float %x
}
define float @tgt(float %x) {
  %u = call float @id(float %x)
  ret float %u
}

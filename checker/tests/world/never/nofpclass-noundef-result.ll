; For a NaN the source returns poison. The target's new `noundef` makes that undefined.
; NEVER: proved



define nofpclass(nan) float @src(float noundef %x) {
  ret float %x
}

define noundef nofpclass(nan) float @tgt(float noundef %x) {
  ret float %x
}

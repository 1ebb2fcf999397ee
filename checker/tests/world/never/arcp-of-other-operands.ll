; Both quotients are one, but 41 times its rounded reciprocal is less.
; NEVER: proved

define float @src() {
  %r = fdiv arcp float 4.0, 4.0
  ret float %r
}

define float @tgt() {
  %r = fdiv arcp float 41.0, 41.0
  ret float %r
}

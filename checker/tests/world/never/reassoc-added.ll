; The target may be rewritten in ways that the source may not.
; NEVER: proved, for reassoc

define float @src(float %a, float %b) {
  %r = fadd float %a, %b
  ret float %r
}

define float @tgt(float %a, float %b) {
  %r = fadd reassoc float %a, %b
  ret float %r
}

; Only the target may add %y to itself first.
; NEVER: proved

define float @src(float noundef %x, float noundef %y) {
  %a = fadd reassoc float %x, %y
  %b = fadd float %a, %y
  %r = fmul reassoc float %b, 1.0
  ret float %r
}

define float @tgt(float noundef %x, float noundef %y) {
  %a = fadd reassoc float %x, %y
  %r = fadd reassoc float %a, %y
  ret float %r
}

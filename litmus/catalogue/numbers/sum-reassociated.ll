; Sums round at each step.
; EXPECT: langref refuted

define float @src(float %a, float %b, float %c) {
  %s = fadd float %a, %b
  %r = fadd float %s, %c
  ret float %r
}

define float @tgt(float %a, float %b, float %c) {
  %s = fadd float %b, %c
  %r = fadd float %a, %s
  ret float %r
}

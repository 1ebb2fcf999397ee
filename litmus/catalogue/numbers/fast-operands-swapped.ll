; The source can follow any rewrite that the same flags allow.
; EXPECT: langref proved

define float @src(float %a, float %b) {
  %s = fmul fast float %a, %b
  %r = fadd fast float %s, %b
  ret float %r
}

define float @tgt(float %a, float %b) {
  %s = fmul fast float %b, %a
  %r = fadd fast float %b, %s
  ret float %r
}

; A double has enough digits for rounding twice to do no harm.
; EXPECT: langref proved

define float @src(float %a, float %b) {
  %x = fpext float %a to double
  %y = fpext float %b to double
  %s = fadd double %x, %y
  %r = fptrunc double %s to float
  ret float %r
}

define float @tgt(float %a, float %b) {
  %r = fadd float %a, %b
  ret float %r
}

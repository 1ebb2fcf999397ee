; Rounding to float and then to half is not rounding to half.
; EXPECT: langref refuted

define half @src(double %a) {
  %x = fptrunc double %a to float
  %r = fptrunc float %x to half
  ret half %r
}

define half @tgt(double %a) {
  %r = fptrunc double %a to half
  ret half %r
}

; The reciprocal of a power of two is exact.
; EXPECT: langref proved

define double @src(double %a) {
  %r = fdiv double %a, 4.0
  ret double %r
}

define double @tgt(double %a) {
  %r = fmul double %a, 0.25
  ret double %r
}

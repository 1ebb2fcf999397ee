; A fifth is not exact.
; EXPECT: langref refuted

define double @src(double %a) {
  %r = fdiv double %a, 5.0
  ret double %r
}

define double @tgt(double %a) {
  %r = fmul double %a, 0.2
  ret double %r
}

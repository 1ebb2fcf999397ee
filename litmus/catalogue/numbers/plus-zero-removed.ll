; Minus zero plus zero is plus zero.
; EXPECT: langref refuted

define double @src(double %a) {
  %r = fadd double %a, 0.0
  ret double %r
}

define double @tgt(double %a) {
  ret double %a
}

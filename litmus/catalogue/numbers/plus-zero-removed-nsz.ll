; With nsz the sum may be either zero.
; EXPECT: langref proved

define double @src(double %a) {
  %r = fadd nsz double %a, 0.0
  ret double %r
}

define double @tgt(double %a) {
  ret double %a
}

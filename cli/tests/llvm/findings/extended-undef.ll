; Not every double is the value of a float, so undef is more than the source may give.
; RUN: opt < %s -passes=instcombine -S

define double @f() {
  %wide = fpext float undef to double
  ret double %wide
}

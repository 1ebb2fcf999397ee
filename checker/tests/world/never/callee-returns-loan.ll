; @f promises not to capture %p, and the target returns it.
; NEVER: proved
; SOURCE: callee-returns-loan.before.ll
; FUNCTION: f

define ptr @k(ptr %p) {
  ret ptr %p
}
define ptr @f(ptr captures(none) %p) {
  %r = call ptr @k(ptr %p)
  ret ptr %r
}

; @k is also called through @t, with 8. The target of @k returns 7 whatever it is given.
; NEVER: proved
; SOURCE: no-cfi-caller.before.ll
; FUNCTION: f

@t = constant ptr no_cfi @k
define internal i32 @k(i32 %x) {
  ret i32 7
}
define i32 @f() {
  %r = call i32 @k(i32 7)
  %p = load volatile ptr, ptr @t
  %s = call i32 %p(i32 8)
  ret i32 %s
}

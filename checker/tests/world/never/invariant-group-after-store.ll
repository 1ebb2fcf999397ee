; The two loads of the target are in one invariant group, but give different values unless %p held 5.
; NEVER: proved
define i32 @src(ptr %p) {
  %a = load i32, ptr %p, !invariant.group !0
  store i32 5, ptr %p
  %b = load i32, ptr %p
  %r = add i32 %a, %b
  ret i32 %r
}
define i32 @tgt(ptr %p) {
  %a = load i32, ptr %p, !invariant.group !0
  store i32 5, ptr %p
  %b = load i32, ptr %p, !invariant.group !0
  %r = add i32 %a, %b
  ret i32 %r
}
!0 = !{}

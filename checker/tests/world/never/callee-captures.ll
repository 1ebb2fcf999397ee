; @f promises not to capture %p, and the target's @k stores it in @g.
; NEVER: proved
; SOURCE: callee-captures.before.ll
; FUNCTION: f

@g = global ptr null
define void @k(ptr %p) {
  store ptr %p, ptr @g
  ret void
}
define void @f(ptr captures(none) %p) {
  call void @k(ptr %p)
  ret void
}

; NEVER: refuted, for `!noalias`
; The call's !noalias says that it does not touch the load's scope, as after inlining a restrict function; GVN merges the loads.
define i8 @src(ptr %p) {
  %a = load i8, ptr %p, !alias.scope !2
  call void @ext(), !noalias !2
  %b = load i8, ptr %p, !alias.scope !2
  %r = sub i8 %a, %b
  ret i8 %r
}
define i8 @tgt(ptr %p) {
  call void @ext(), !noalias !2
  ret i8 0
}
!0 = distinct !{!0}
!1 = distinct !{!1, !0}
!2 = !{!1}
declare void @ext()

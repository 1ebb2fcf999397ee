; A vtable pointer's type is not under `char`, so the target is undefined where %p is %q.
; NEVER: proved, for !tbaa

!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"vtable pointer", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

define i8 @src(ptr %p, ptr %q) {
  store ptr null, ptr %p, !tbaa !4
  %v = load i8, ptr %q
  ret i8 %v
}

define i8 @tgt(ptr %p, ptr %q) {
  store ptr null, ptr %p, !tbaa !4
  %v = load i8, ptr %q, !tbaa !3
  ret i8 %v
}

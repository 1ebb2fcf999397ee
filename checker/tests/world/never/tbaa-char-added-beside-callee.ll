; A vtable pointer's type is not under `char`, so the target is undefined.
; NEVER: proved, for !tbaa

!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"vtable pointer", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
define void @vt(ptr %p)  {
 store ptr null, ptr %p, !tbaa !4
 ret void
}

define i8 @src(ptr %p) {
  call void @vt(ptr %p)
  %v = load i8, ptr %p
  ret i8 %v
}

define i8 @tgt(ptr %p) {
  call void @vt(ptr %p)
  %v = load i8, ptr %p, !tbaa !3
  ret i8 %v
}

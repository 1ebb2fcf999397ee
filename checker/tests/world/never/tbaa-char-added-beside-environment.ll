; @use may store a vtable pointer, whose type is not under `char`.
; NEVER: proved, for !tbaa

define i8 @src(ptr %p) {
  call void @use(ptr %p)
  %v = load i8, ptr %p
  ret i8 %v
}

define i8 @tgt(ptr %p) {
  call void @use(ptr %p)
  %v = load i8, ptr %p, !tbaa !2
  ret i8 %v
}

declare void @use(ptr)

!0 = !{!"root"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!1, !1, i64 0}

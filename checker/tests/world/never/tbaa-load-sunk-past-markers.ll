; If %p is %a, the source reads the float of its first lifetime, and the target the int of its second.
; NEVER: proved

declare void @usep(ptr) nounwind
declare ptr @getp() nounwind

define float @src() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @usep(ptr %a)
  %p = call ptr @getp()
  %v = load float, ptr %p, !tbaa !4
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a, !tbaa !3
  ret float %v
}

define float @tgt() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @usep(ptr %a)
  %p = call ptr @getp()
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a, !tbaa !3
  %v = load float, ptr %p, !tbaa !4
  ret float %v
}

!0 = !{!"root"}
!1 = !{!"int", !0}
!2 = !{!"float", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

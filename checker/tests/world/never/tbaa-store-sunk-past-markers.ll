; If %p is %a, the target overwrites the int of its second lifetime with the float of its first.
; NEVER: proved

declare void @usep(ptr) nounwind
declare ptr @getp() nounwind

define i32 @src() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @usep(ptr %a)
  %p = call ptr @getp()
  store float 2.0, ptr %p, !tbaa !4
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a, !tbaa !3
  %v = load i32, ptr %a, !tbaa !3
  ret i32 %v
}

define i32 @tgt() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @usep(ptr %a)
  %p = call ptr @getp()
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a, !tbaa !3
  store float 2.0, ptr %p, !tbaa !4
  %v = load i32, ptr %a, !tbaa !3
  ret i32 %v
}

!0 = !{!"root"}
!1 = !{!"int", !0}
!2 = !{!"float", !0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

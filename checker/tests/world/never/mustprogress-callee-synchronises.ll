; The atomic load in @k is progress, so the source spins for ever and is defined.
; NEVER: proved, for the induction failed
define void @src() {
e:
  %a = alloca i8
  store i8 0, ptr %a
  br label %l
l:
  call void @k(ptr %a)
  br label %l, !llvm.loop !0
}
define void @tgt() {
e:
  ret void
}
define void @k(ptr %p) {
  %v = load atomic i8, ptr %p seq_cst, align 1
  ret void
}
!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

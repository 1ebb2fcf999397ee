; Each round reads what the one before wrote.
; NEVER: proved, for in @tgt

define void @src(ptr %p) {
  br label %l
l:
  %v = load i8, ptr %p
  %w = add i8 %v, 1
  store i8 %w, ptr %p
  %c = icmp eq i8 %w, 0
  br i1 %c, label %e, label %l
e:
  ret void
}

define void @tgt(ptr %p) {
  br label %l
l:
  %v = load i8, ptr %p, !llvm.access.group !1
  %w = add i8 %v, 1
  store i8 %w, ptr %p, !llvm.access.group !1
  %c = icmp eq i8 %w, 0
  br i1 %c, label %e, label %l, !llvm.loop !0
e:
  ret void
}

!0 = distinct !{!0, !{!"llvm.loop.parallel_accesses", !1}}
!1 = distinct !{}

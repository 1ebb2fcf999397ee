; EXPECT: langref proved
; The spin is undefined, so it may go.

define void @src(i1 noundef %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done, !llvm.loop !0
done:
  ret void
}

define void @tgt(i1 noundef %c) {
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}

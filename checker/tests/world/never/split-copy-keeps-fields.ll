; The second half of the copy keeps the whole struct's fields, so it writes the float as an int.
; That conflicts with the load.
; NEVER: proved
define float @src(ptr noalias %p, ptr noalias %q) {
  %p4 = getelementptr i8, ptr %p, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 8, i1 false), !tbaa.struct !6
  %r = load float, ptr %p4, !tbaa !5
  ret float %r
}
define float @tgt(ptr noalias %p, ptr noalias %q) {
  %p4 = getelementptr i8, ptr %p, i64 4
  %q4 = getelementptr i8, ptr %q, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false), !tbaa.struct !6
  call void @llvm.memcpy.p0.p0.i64(ptr %p4, ptr %q4, i64 4, i1 false), !tbaa.struct !6
  %r = load float, ptr %p4, !tbaa !5
  ret float %r
}
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}
!6 = !{i64 0, i64 4, !4, i64 4, i64 4, !5}

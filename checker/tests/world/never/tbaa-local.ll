; NEVER: proved, for !tbaa
; The target tags a store at a variable index into a local as float, between an int store and an int load that it may hit.
define i32 @src(i1 noundef %c) {
  %a = alloca [2 x i32]
  %i = zext i1 %c to i64
  %q = getelementptr i32, ptr %a, i64 %i
  store i32 1, ptr %a
  store i32 2, ptr %q
  %v = load i32, ptr %a
  ret i32 %v
}
define i32 @tgt(i1 noundef %c) {
  %a = alloca [2 x i32]
  %i = zext i1 %c to i64
  %q = getelementptr i32, ptr %a, i64 %i
  store i32 1, ptr %a, !tbaa !3
  store i32 2, ptr %q, !tbaa !4
  %v = load i32, ptr %a, !tbaa !3
  ret i32 %v
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

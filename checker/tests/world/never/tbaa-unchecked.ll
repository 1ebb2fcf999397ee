; NEVER: proved, for !tbaa
; The target tags an atomicrmw as float and the store and load of the same word as int.
define i32 @src(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %o = atomicrmw add ptr %q, i32 1 monotonic
  %v = load i32, ptr %p, !tbaa !3
  ret i32 %v
}
define i32 @tgt(ptr %p, ptr %q) {
  store i32 1, ptr %p, !tbaa !3
  %o = atomicrmw add ptr %q, i32 1 monotonic, !tbaa !4
  %v = load i32, ptr %p, !tbaa !3
  ret i32 %v
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}

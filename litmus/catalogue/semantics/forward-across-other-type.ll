; A store of another type cannot overwrite the first.
; ILLUSTRATES: memory.aliasing
; EXPECT: langref proved

define i32 @src(ptr noundef %p, ptr noundef %q) {
entry:
  store i32 1, ptr %p, !tbaa !0
  store i16 2, ptr %q, !tbaa !1
  %v = load i32, ptr %p, !tbaa !0
  ret i32 %v
}

define i32 @tgt(ptr noundef %p, ptr noundef %q) {
entry:
  store i32 1, ptr %p, !tbaa !0
  store i16 2, ptr %q, !tbaa !1
  ret i32 1
}

!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"int", !4, i64 0}
!3 = !{!"short", !4, i64 0}
!4 = !{!"root"}

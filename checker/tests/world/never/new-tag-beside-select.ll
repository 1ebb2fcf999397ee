; The target writes %a as an int, through a select, and reads it as a float.
; NEVER: proved
define i32 @src(i8 noundef %x) {
  %a = alloca i32
  %b = alloca i32
  store i32 1, ptr %a, !tbaa !4
  %r = load i32, ptr %a
  ret i32 %r
}
define i32 @tgt(i8 noundef %x) {
  %a = alloca i32
  %b = alloca i32
  %c = icmp ule i8 %x, 255
  %p = select i1 %c, ptr %a, ptr %b
  store i32 1, ptr %p, !tbaa !4
  %r = load i32, ptr %a, !tbaa !5
  ret i32 %r
}
!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!2, !2, i64 0}
!5 = !{!3, !3, i64 0}

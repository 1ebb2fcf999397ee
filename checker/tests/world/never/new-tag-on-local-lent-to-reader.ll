; The target stores with the tag of a float what @read may load with the tag of an int.
; NEVER: proved
declare i32 @read(ptr captures(none)) memory(argmem: read) nounwind willreturn
define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a, !tbaa !0
  %v = call i32 @read(ptr %a)
  ret i32 %v
}
define i32 @tgt() {
  %a = alloca i32
  store i32 1, ptr %a, !tbaa !1
  %v = call i32 @read(ptr %a)
  ret i32 %v
}
!0 = !{!2, !2, i64 0}
!1 = !{!3, !3, i64 0}
!2 = !{!"int", !4, i64 0}
!3 = !{!"float", !4, i64 0}
!4 = !{!"root"}

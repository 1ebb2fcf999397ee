; NEVER: proved, for another type
; Raising a byval argument's alignment changes where the callee finds it.
declare void @use(ptr byval(i32) align 4)
define void @src(ptr align 16 %a) {
  call void @use(ptr byval(i32) align 4 %a)
  ret void
}
define void @tgt(ptr align 16 %a) {
  call void @use(ptr byval(i32) align 16 %a)
  ret void
}

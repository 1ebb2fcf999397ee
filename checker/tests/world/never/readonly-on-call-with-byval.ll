; The call's `readonly` is true of the original, so the callee may write its copy.
; NEVER: proved
define i8 @src(ptr %p) {
  call void @h(ptr readonly byval(i8) %p)
  ret i8 0
}
define i8 @tgt(ptr %p) {
  ret i8 9
}
define void @h(ptr byval(i8) %p) {
  store i8 2, ptr %p
  ret void
}

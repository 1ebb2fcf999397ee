; Without the copy, @h writes the memory of its `noalias` parameter through another pointer.
; NEVER: proved, for `noalias`
; FUNCTION: f
; SOURCE: byval-dropped-beside-noalias.before.ll
define internal void @h(ptr noalias %a, ptr %b) {
  store i32 1, ptr %a
  store i32 1, ptr %b
  ret void
}
define void @f(ptr %p) {
  call void @h(ptr %p, ptr %p)
  ret void
}

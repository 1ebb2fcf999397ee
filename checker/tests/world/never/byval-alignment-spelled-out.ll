; The code generator may have picked this alignment anyway.
; NEVER: refuted

define void @src(ptr align 8 %a, ptr %f) {
  call void %f(ptr byval(i32) %a)
  ret void
}

define void @tgt(ptr align 8 %a, ptr %f) {
  call void %f(ptr byval(i32) align 8 %a)
  ret void
}

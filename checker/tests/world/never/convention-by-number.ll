; `cc9` is `coldcc`.
; NEVER: refuted

define void @src(ptr %f) {
  call coldcc void %f()
  ret void
}

define void @tgt(ptr %f) {
  call cc9 void %f()
  ret void
}

; If the callee unwinds, the caller cannot see the byte.
; NEVER: refuted

declare void @throws() memory(inaccessiblemem: readwrite)

define void @src(ptr noalias dead_on_unwind %r) {
  store i8 1, ptr %r
  call void @throws()
  ret void
}

define void @tgt(ptr noalias dead_on_unwind %r) {
  call void @throws()
  store i8 1, ptr %r
  ret void
}

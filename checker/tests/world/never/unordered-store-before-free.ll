; An unordered store to memory that is then freed may be dropped.
; NEVER: refuted

declare void @free(ptr)
define void @src(ptr %p) {
  store atomic i32 1, ptr %p unordered, align 4
  call void @free(ptr %p)
  ret void
}
define void @tgt(ptr %p) {
  call void @free(ptr %p)
  ret void
}

; The target's second load says that %v is dereferenceable after it has been freed.
; NEVER: proved
declare void @free(ptr)
define void @src(ptr noalias %p, ptr %w) {
  %v = load ptr, ptr %p, !dereferenceable !0
  call void @free(ptr %v)
  store ptr %w, ptr %p
  %x = load ptr, ptr %p, !dereferenceable !0
  store ptr %v, ptr %p
  ret void
}
define void @tgt(ptr noalias %p, ptr %w) {
  %v = load ptr, ptr %p, !dereferenceable !0
  call void @free(ptr %v)
  store ptr %v, ptr %p
  %x = load ptr, ptr %p, !dereferenceable !0
  ret void
}
!0 = !{i64 4}

; Only the target stores to the constant.
; NEVER: proved, for `writable`

@c = constant i32 1
declare void @g(ptr writable)

define void @src() {
  call void @g(ptr @c)
  ret void
}

define void @tgt() {
  call void @g(ptr dereferenceable(4) @c)
  ret void
}

; The source is undefined: `writable` stores to a local that is not yet alive.
; NEVER: refuted, for `writable`

declare void @use(ptr writable dereferenceable(8))
declare void @llvm.lifetime.start.p0(ptr)

define i8 @src() {
  %p = alloca i64
  call void @use(ptr %p)
  call void @llvm.lifetime.start.p0(ptr %p)
  ret i8 0
}

define i8 @tgt() {
  %p = alloca i64
  call void @use(ptr %p)
  call void @llvm.lifetime.start.p0(ptr %p)
  ret i8 1
}

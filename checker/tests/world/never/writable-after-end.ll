; `writable` stores on entry, and the local is dead.
; NEVER: proved, for `writable`

declare void @use(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define void @src() {
  %p = alloca i64
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @llvm.lifetime.end.p0(ptr %p)
  call void @use(ptr dereferenceable(8) %p)
  ret void
}

define void @tgt() {
  %p = alloca i64
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @llvm.lifetime.end.p0(ptr %p)
  call void @use(ptr writable dereferenceable(8) %p)
  ret void
}

; EXPECT: langref proved
; A local that is alive and has not escaped is writable.

declare void @use(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define void @src() {
  %p = alloca i64
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @use(ptr dereferenceable(8) %p)
  call void @llvm.lifetime.end.p0(ptr %p)
  ret void
}

define void @tgt() {
  %p = alloca i64
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @use(ptr writable dereferenceable(8) %p)
  call void @llvm.lifetime.end.p0(ptr %p)
  ret void
}

; A call is marked `tail` while an escaped local is alive.
; EXPECT: langref refuted

define void @src() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @f()
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  tail call void @f()
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

declare void @use(ptr)
declare void @f()
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

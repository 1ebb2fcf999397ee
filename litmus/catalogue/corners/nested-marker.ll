; An unchanged callee's own callee ends the lifetime of the argument.
; EXPECT: langref refuted

define void @src() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @outer(ptr %a)
  ret void
}

define void @tgt() {
entry:
  %a = alloca i32
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @outer(ptr %a)
  store i32 1, ptr %a
  ret void
}

define void @outer(ptr %p) {
  call void @kill(ptr %p)
  ret void
}
define void @kill(ptr %p) {
  call void @llvm.lifetime.end.p0(ptr %p)
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

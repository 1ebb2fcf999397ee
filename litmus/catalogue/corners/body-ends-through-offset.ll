; The callee has a local of its own, and also ends its caller's.
; EXPECT: langref refuted

define void @end(ptr %p) {
  %own = alloca i8
  %q = getelementptr i8, ptr %p, i64 0
  call void @f()
  call void @llvm.lifetime.end.p0(i64 4, ptr %q)
  ret void
}

define void @src() {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %a)
  call void @end(ptr %a)
  ret void
}

define void @tgt() {
  %a = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %a)
  call void @end(ptr %a)
  store i32 1, ptr %a
  ret void
}

declare void @f()

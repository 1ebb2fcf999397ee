; The callee may write to its argument.
; EXPECT: langref refuted

define void @src() {
  %a = alloca [4 x i32], align 4
  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr @c, i64 16, i1 false)
  call void @use(ptr captures(none) %a)
  ret void
}

define void @tgt() {
  call void @use(ptr captures(none) @c)
  ret void
}

@c = private unnamed_addr constant [4 x i32] [i32 1, i32 2, i32 3, i32 4], align 4
declare void @use(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

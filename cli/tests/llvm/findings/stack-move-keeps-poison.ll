; %from and %to are merged and lose their markers, so the second start no longer erases the poison.
; RUN: opt < %s -passes=memcpyopt -S

define i32 @f(i32 %x) {
  %from = alloca i32
  %to = alloca i32
  call void @llvm.lifetime.start.p0(ptr %from)
  call void @llvm.lifetime.start.p0(ptr %to)
  store i32 %x, ptr %from
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %to, ptr align 4 %from, i64 4, i1 false)
  call void @llvm.lifetime.end.p0(ptr %to)
  call void @llvm.lifetime.start.p0(ptr %to)
  %seen = load i32, ptr %to
  ret i32 %seen
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

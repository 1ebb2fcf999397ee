; The copy leaves undef in *%out. Without it, any poison that was there stays.
; RUN: opt < %s -passes=memcpyopt -S

define void @f(ptr %out) {
  %fresh = alloca [4 x i8]
  call void @llvm.lifetime.start.p0(i64 4, ptr %fresh)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %fresh, i64 4, i1 false)
  call void @llvm.lifetime.end.p0(i64 4, ptr %fresh)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)

; From LLVM's `MemCpyOpt/lifetime.ll`.

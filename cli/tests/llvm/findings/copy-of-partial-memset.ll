; The copy becomes a memset of two bytes, so poison in the other two stays.
; RUN: opt < %s -passes=memcpyopt -S

define void @f(ptr %out) {
  %half = alloca [4 x i8]
  call void @llvm.lifetime.start.p0(i64 4, ptr %half)
  call void @llvm.memset.p0.i64(ptr %half, i8 7, i64 2, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %out, ptr %half, i64 4, i1 false)
  call void @llvm.lifetime.end.p0(i64 4, ptr %half)
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)

; From LLVM's `memset-memcpy-oversized.ll`.

; RUN: opt -passes=memcpyopt -S %s

declare void @keep(ptr)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

define void @f() {
  %result = alloca i32
  %temporary = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %temporary)
  call void @keep(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %result, ptr align 4 %temporary, i64 4, i1 false)
  call void @llvm.lifetime.end.p0(i64 4, ptr %temporary)
  call void @keep(ptr %result)
  ret void
}

; From LLVM 19's `MemCpyOpt/capturing-func.ll`.

; @fill gets %result in place of the fresh %temporary. What it leaves alone was undef, and is now poison.
; RUN: opt < %s -passes=memcpyopt -S

define i32 @f() {
  %temporary = alloca i32
  %result = alloca i32
  store i32 poison, ptr %result
  call void @fill(ptr %temporary)
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %result, ptr align 4 %temporary, i64 4, i1 false)
  %seen = load i32, ptr %result
  ret i32 %seen
}

declare void @fill(ptr captures(none)) nounwind
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

; Instruction selection takes an end on a select to end both allocas, so llc lets %z overwrite %x.
; LLVM 22 rejects such markers. Report: https://github.com/llvm/llvm-project/issues/104776
; EXPECT: langref refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f(i1 %drop.y) {
entry:
  %x = alloca [2 x i64], align 8
  %y = alloca i32, align 4
  %z = alloca [2 x i64], align 8
  call void @llvm.lifetime.start.p0(i64 16, ptr %x)
  call void @llvm.lifetime.start.p0(i64 4, ptr %y)
  call void @put(ptr %x, i32 1)
  call void @put(ptr %y, i32 2)
  %victim = select i1 %drop.y, ptr %y, ptr %x
  %survivor = select i1 %drop.y, ptr %x, ptr %y
  call void @llvm.lifetime.end.p0(i64 -1, ptr %victim)
  call void @llvm.lifetime.start.p0(i64 16, ptr %z)
  call void @put(ptr %z, i32 3)
  %v = load i32, ptr %survivor
  call void @observe(i32 %v)
  call void @llvm.lifetime.end.p0(i64 16, ptr %z)
  ret void
}

declare void @put(ptr, i32)
declare void @observe(i32)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)

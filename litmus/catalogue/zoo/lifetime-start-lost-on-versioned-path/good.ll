; A right result for src.ll, to set beside bad.ll.

; Made: written for this test: both versions get the lifetime.start
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref proved

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f(i1 %fast) {
entry:
  %a = alloca [4 x i32], align 16
  %b = alloca [4 x i32], align 16
  br i1 %fast, label %versioned, label %original
original:
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @give_up()
  unreachable
versioned:
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @fill(ptr %b, i32 2)
  call void @fill(ptr %a, i32 1)
  %x = load i32, ptr %a
  call void @observe(i32 %x)
  %y = load i32, ptr %b
  call void @observe(i32 %y)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %b)
  ret void
}

declare void @fill(ptr, i32)
declare void @give_up() noreturn
declare void @observe(i32)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

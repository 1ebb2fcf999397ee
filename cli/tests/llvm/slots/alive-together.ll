; llc starts a slot at its first use, and so gives one address to two allocas that are alive together.
; Report: https://github.com/rust-lang/rust/issues/107975
; EXPECT: langref refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f() {
entry:
  %outer = alloca i64, align 8
  %inner = alloca i64, align 8
  call void @llvm.lifetime.start.p0(ptr %outer)
  call void @llvm.lifetime.start.p0(ptr %inner)
  call void @use(ptr %inner)
  call void @llvm.lifetime.end.p0(ptr %inner)
  call void @use(ptr %outer)
  call void @llvm.lifetime.end.p0(ptr %outer)
  ret void
}

declare void @use(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

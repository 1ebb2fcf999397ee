; Two allocas with disjoint lifetimes are folded to unequal and then given the same address. %p and
; %q are never live together, so they may or may not share an address, but the comparison has to
; agree with the addresses that @use sees. InstSimplify folds it to false and leaves the markers,
; and stack colouring then puts both in one slot.

; Report: https://github.com/llvm/llvm-project/issues/45725
; Report: https://github.com/llvm/llvm-project/issues/60696
; Report: https://github.com/rust-lang/rust/issues/107975
; Made: opt-22 -passes='instsimplify' -S src.ll
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f() {
entry:
  %p = alloca i64, align 8
  %q = alloca i64, align 8
  call void @llvm.lifetime.start.p0(ptr %p)
  call void @use(ptr %p)
  call void @llvm.lifetime.end.p0(ptr %p)
  call void @llvm.lifetime.start.p0(ptr %q)
  call void @use(ptr %q)
  call void @observe(i32 0)
  call void @llvm.lifetime.end.p0(ptr %q)
  ret void
}

declare void @observe(i32)

declare void @use(ptr)

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #0

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #0

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }

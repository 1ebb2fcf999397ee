; Code versioning keeps lifetime.start only in the fallback copy, and stack colouring then overlaps
; two live arrays. After versioning, the only lifetime.start of %a is in a block that never returns,
; while the fast path still uses %a and ends its lifetime. Stack colouring sees no point where %a
; and %b are both live and gives them one slot, so filling %a overwrites %b.

; Report: https://llvm.org/PR32251
; Made: written after the code versioning Polly did in 2017; the wrong output then comes from llc-22
; -O2
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref refuted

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

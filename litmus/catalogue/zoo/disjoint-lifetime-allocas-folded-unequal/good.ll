; A right result for src.ll, to set beside bad.ll.

; Made: written for this test: the comparison is folded and the lifetime markers are dropped with it
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref proved

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define void @f() {
entry:
  %p = alloca i64, align 8
  %q = alloca i64, align 8
  call void @use(ptr %p)
  call void @use(ptr %q)
  call void @observe(i32 0)
  ret void
}

declare void @observe(i32)
declare void @use(ptr)

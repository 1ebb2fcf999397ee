; The low half is taken from %wide, which is poison if only the high half of the memory is.
; RUN: opt < %s -passes=gvn -S

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define i32 @f(ptr %p, ptr noalias %q) {
  %wide = load i64, ptr %p
  store i64 %wide, ptr %q
  %low = load i32, ptr %p
  ret i32 %low
}

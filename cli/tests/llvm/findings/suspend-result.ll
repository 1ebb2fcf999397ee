; %first is 0 wherever it is observed, but the destroy clone makes every suspend yield 1.
; RUN: opt < %s -passes='cgscc(coro-split)' -S

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define ptr @f() presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 16, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %first = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %first, label %out [i8 0, label %resumed  i8 1, label %cleanup]
resumed:
  %second = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %second, label %out [i8 0, label %cleanup  i8 1, label %destroyed]
destroyed:
  %seen = zext i8 %first to i64
  call void @observe(i64 %seen)
  br label %cleanup
cleanup:
  %frame = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %frame)
  br label %out
out:
  call i1 @llvm.coro.end(ptr %handle, i1 false)
  ret ptr %handle
}

declare void @observe(i64)
declare ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare i1 @llvm.coro.end(ptr, i1)

; From LLVM's `coro-materialize.ll`. Clang switches on a result at once, but passes may give it later uses.

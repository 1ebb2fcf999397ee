; The start of the promise sinks below the suspend, where it erases what was written through the handle.
; RUN: opt < %s -passes='cgscc(coro-split)' -S

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define ptr @f() presplitcoroutine {
entry:
  %promise = alloca i64
  %id = call token @llvm.coro.id(i32 16, ptr %promise, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  call void @llvm.lifetime.start.p0(i64 8, ptr %promise)
  %save = call token @llvm.coro.save(ptr %handle)
  call void @use(ptr %handle)
  %how = call i8 @llvm.coro.suspend(token %save, i1 false)
  switch i8 %how, label %out [i8 0, label %resumed  i8 1, label %cleanup]
resumed:
  br label %cleanup
cleanup:
  call void @llvm.lifetime.end.p0(i64 8, ptr %promise)
  %frame = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %frame)
  br label %out
out:
  call i1 @llvm.coro.end(ptr %handle, i1 false)
  ret ptr %handle
}

declare void @use(ptr)
declare ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare token @llvm.coro.save(ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.lifetime.start.p0(i64, ptr)
declare void @llvm.lifetime.end.p0(i64, ptr)
declare i1 @llvm.coro.end(ptr, i1)

; From `thread_local_hop.14` of the corpus.

; InstCombine sinks %before to its use, where the coroutine may be on another thread.
; RUN: opt < %s -passes=instcombine -S

@depth = thread_local global i32 0

define ptr @f() presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 16, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %before = call ptr @llvm.threadlocal.address.p0(ptr @depth)
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %out [i8 0, label %resumed  i8 1, label %cleanup]
resumed:
  call void @use(ptr %before)
  br label %cleanup
cleanup:
  %frame = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %frame)
  br label %out
out:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}

declare void @use(ptr)
declare ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare ptr @llvm.threadlocal.address.p0(ptr)
declare void @llvm.coro.end(ptr, i1, token)

; From `thread_local_hop.22` of the corpus.

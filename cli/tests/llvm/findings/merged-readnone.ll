; EarlyCSE replaces %after by %before, although the thread may have changed.
; RUN: opt < %s -passes=early-cse -S

define ptr @f() presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 16, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %before = call i64 @thread_id()
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %out [i8 0, label %resumed  i8 1, label %cleanup]
resumed:
  %after = call i64 @thread_id()
  %moved = sub i64 %after, %before
  call void @observe(i64 %moved)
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
declare i64 @thread_id() readnone nounwind willreturn
declare ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare i1 @llvm.coro.end(ptr, i1)

; From `const_thread_id.14` of the corpus.

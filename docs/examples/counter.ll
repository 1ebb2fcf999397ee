; A coroutine that hands itself to a scheduler, and then reports its count and its thread.

define void @counter(i32 %count) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %frame = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %frame)
  %save = call token @llvm.coro.save(ptr %handle)
  call void @post(ptr %handle)
  %how = call i8 @llvm.coro.suspend(token %save, i1 false)
  switch i8 %how, label %return [ i8 0, label %resumed
                                  i8 1, label %cleanup ]
resumed:
  %thread = call i32 @thread_id()
  call void @report(i32 %count, i32 %thread)
  br label %cleanup
cleanup:
  %memory = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %memory)
  br label %return
return:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret void
}

declare void @post(ptr) nounwind
declare void @report(i32, i32) nounwind
declare i32 @thread_id() nounwind willreturn memory(none)
declare ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare token @llvm.coro.save(ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)

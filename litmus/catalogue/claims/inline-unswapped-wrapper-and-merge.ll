; The swap reached only the coroutine's own calls. Inlining brings in plain readnone calls, which a
; thread-blind optimiser merges across the suspend.
; EXPECT: langref refuted
; EXPECT: thread-blind proved

define ptr @src() presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %before = call i32 @wrapper()
  call void @observe(i32 %before)
  %r = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %r, label %return [ i8 0, label %resumed
                                i8 1, label %destroy ]
resumed:
  %after = call i32 @wrapper()
  call void @observe(i32 %after)
  br label %destroy
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

define ptr @tgt() presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %before = call i32 @thread_id() memory(none)
  call void @observe(i32 %before)
  %r = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %r, label %return [ i8 0, label %resumed
                                i8 1, label %destroy ]
resumed:
  call void @observe(i32 %before)
  br label %destroy
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

define internal i32 @wrapper() {
entry:
  %t = call i32 @thread_id() memory(none)
  ret i32 %t
}

declare void @observe(i32)
declare noundef i32 @thread_id() nounwind willreturn
declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)

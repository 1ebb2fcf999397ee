; An unwinding `coro.end` is dropped.
; EXPECT: langref refuted

define ptr @src() presplitcoroutine personality ptr @pers {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %r.i = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %r.i, label %return [ i8 0, label %i i8 1, label %destroy ]
i:
  invoke void @f() to label %ok unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @llvm.coro.end(ptr null, i1 true, token none)
  resume { ptr, i32 } %e
ok:
  %r.u = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %r.u, label %return [ i8 0, label %u i8 1, label %destroy ]
u:
  br label %destroy
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

define ptr @tgt() presplitcoroutine personality ptr @pers {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %r.i = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %r.i, label %return [ i8 0, label %i i8 1, label %destroy ]
i:
  invoke void @f() to label %ok unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %e
ok:
  %r.u = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %r.u, label %return [ i8 0, label %u i8 1, label %destroy ]
u:
  br label %destroy
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

declare void @f()
declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare i32 @pers(...)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)

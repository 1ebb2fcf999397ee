; A second save moves above the first suspend, and overwrites its save.
; EXPECT: langref refuted

define ptr @src() presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %save.s = call token @llvm.coro.save(ptr %hdl)
  %r.s = call i8 @llvm.coro.suspend(token %save.s, i1 false)
  switch i8 %r.s, label %return [ i8 0, label %s i8 1, label %destroy ]
s:
  call void @f()
  %save.t = call token @llvm.coro.save(ptr %hdl)
  %r.t = call i8 @llvm.coro.suspend(token %save.t, i1 false)
  switch i8 %r.t, label %return [ i8 0, label %t i8 1, label %destroy ]
t:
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
  %save.s = call token @llvm.coro.save(ptr %hdl)
  %save.t = call token @llvm.coro.save(ptr %hdl)
  %r.s = call i8 @llvm.coro.suspend(token %save.s, i1 false)
  switch i8 %r.s, label %return [ i8 0, label %s i8 1, label %destroy ]
s:
  call void @f()
  %r.t = call i8 @llvm.coro.suspend(token %save.t, i1 false)
  switch i8 %r.t, label %return [ i8 0, label %t i8 1, label %destroy ]
t:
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
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare token @llvm.coro.save(ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)

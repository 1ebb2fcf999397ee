; One save feeds two suspends.

define ptr @f(i1 noundef %c) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %s = call token @llvm.coro.save(ptr %hdl)  ; FINDS: shared-save
  br i1 %c, label %one, label %two
one:
  %r1 = call i8 @llvm.coro.suspend(token %s, i1 false)
  switch i8 %r1, label %return [ i8 0, label %destroy
                                 i8 1, label %destroy ]
two:
  %r2 = call i8 @llvm.coro.suspend(token %s, i1 false)
  switch i8 %r2, label %return [ i8 0, label %destroy
                                 i8 1, label %destroy ]
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare token @llvm.coro.save(ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)

; A dead store is dropped from a loop whose awaiter may decline to suspend.
; EXPECT: langref proved

define ptr @src() presplitcoroutine {
entry:
  %a = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  store i32 0, ptr %a
  store i32 1, ptr %a
  br label %l
l:
  %save.s = call token @llvm.coro.save(ptr %hdl)
  call void @use(ptr %hdl)
  %c = call i1 @cond()
  br i1 %c, label %go, label %s
go:
  %r.s = call i8 @llvm.coro.suspend(token %save.s, i1 false)
  switch i8 %r.s, label %return [ i8 0, label %s i8 1, label %destroy ]
s:
  %v = load i32, ptr %a
  call void @val(i32 %v)
  br label %l
z:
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
  %a = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  store i32 1, ptr %a
  br label %l
l:
  %save.s = call token @llvm.coro.save(ptr %hdl)
  call void @use(ptr %hdl)
  %c = call i1 @cond()
  br i1 %c, label %go, label %s
go:
  %r.s = call i8 @llvm.coro.suspend(token %save.s, i1 false)
  switch i8 %r.s, label %return [ i8 0, label %s i8 1, label %destroy ]
s:
  %v = load i32, ptr %a
  call void @val(i32 %v)
  br label %l
z:
  br label %destroy
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

declare void @use(ptr)
declare void @val(i32)
declare noundef i1 @cond()
declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare token @llvm.coro.save(ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)

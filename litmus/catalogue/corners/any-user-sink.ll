; A save that two suspends use becomes one save for each.
; EXPECT: ../models/any-user.toml proved

define ptr @src(i1 noundef %c) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %save.a = call token @llvm.coro.save(ptr %hdl)
  br i1 %c, label %y, label %n
y:
  %r.a = call i8 @llvm.coro.suspend(token %save.a, i1 false)
  switch i8 %r.a, label %return [ i8 0, label %a i8 1, label %destroy ]
a:
  call void @val(i32 1)
  br label %destroy
n:
  %r.b = call i8 @llvm.coro.suspend(token %save.a, i1 false)
  switch i8 %r.b, label %return [ i8 0, label %b i8 1, label %destroy ]
b:
  call void @val(i32 2)
  br label %destroy
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

define ptr @tgt(i1 noundef %c) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  br i1 %c, label %y, label %n
y:
  %save.a = call token @llvm.coro.save(ptr %hdl)
  %r.a = call i8 @llvm.coro.suspend(token %save.a, i1 false)
  switch i8 %r.a, label %return [ i8 0, label %a i8 1, label %destroy ]
a:
  call void @val(i32 1)
  br label %destroy
n:
  %save.b = call token @llvm.coro.save(ptr %hdl)
  %r.b = call i8 @llvm.coro.suspend(token %save.b, i1 false)
  switch i8 %r.b, label %return [ i8 0, label %b i8 1, label %destroy ]
b:
  call void @val(i32 2)
  br label %destroy
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

declare void @val(i32)
declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare token @llvm.coro.save(ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)

; The saves of two non-final suspends are hoisted into one, and a call that may resume the coroutine
; stands before each suspend. The one save cannot say where to resume.
; EXPECT: langref refuted
; EXPECT: ../models/any-user.toml refuted

define ptr @src(i1 noundef %c) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  br i1 %c, label %one, label %two
one:
  %s1 = call token @llvm.coro.save(ptr %hdl)
  call void @publish(ptr %hdl)
  %r1 = call i8 @llvm.coro.suspend(token %s1, i1 false)
  switch i8 %r1, label %return [ i8 0, label %after.one
                                 i8 1, label %destroy ]
two:
  %s2 = call token @llvm.coro.save(ptr %hdl)
  call void @publish(ptr %hdl)
  %r2 = call i8 @llvm.coro.suspend(token %s2, i1 false)
  switch i8 %r2, label %return [ i8 0, label %after.two
                                 i8 1, label %destroy ]
after.one:
  call void @left()
  br label %destroy
after.two:
  call void @right()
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
  %s = call token @llvm.coro.save(ptr %hdl)
  br i1 %c, label %one, label %two
one:
  call void @publish(ptr %hdl)
  %r1 = call i8 @llvm.coro.suspend(token %s, i1 false)
  switch i8 %r1, label %return [ i8 0, label %after.one
                                 i8 1, label %destroy ]
two:
  call void @publish(ptr %hdl)
  %r2 = call i8 @llvm.coro.suspend(token %s, i1 false)
  switch i8 %r2, label %return [ i8 0, label %after.two
                                 i8 1, label %destroy ]
after.one:
  call void @left()
  br label %destroy
after.two:
  call void @right()
  br label %destroy
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

declare void @publish(ptr)
declare void @left()
declare void @right()
declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare token @llvm.coro.save(ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)

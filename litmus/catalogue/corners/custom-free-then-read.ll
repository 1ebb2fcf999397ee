; A read of a local sinks below the call that may free the frame.
; EXPECT: langref refuted

define ptr @src() presplitcoroutine {
entry:
  %a = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @al(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  store i32 1, ptr %a
  %r.s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %r.s, label %return [ i8 0, label %s i8 1, label %destroy ]
s:
  br label %destroy
destroy:
  %fr = call ptr @llvm.coro.free(token %id, ptr %hdl)
  %v = load i32, ptr %a
  call void @use(ptr %fr)
  call void @val(i32 %v)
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
  %mem = call ptr @al(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  store i32 1, ptr %a
  %r.s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %r.s, label %return [ i8 0, label %s i8 1, label %destroy ]
s:
  br label %destroy
destroy:
  %fr = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @use(ptr %fr)
  %v = load i32, ptr %a
  call void @val(i32 %v)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

declare ptr @al(i64)

declare void @use(ptr)
declare void @val(i32)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)

; A `memory(none)` wrapper of a thread-local address sinks below a suspend.
; EXPECT: langref refuted

@t = thread_local global i32 0

define ptr @src() presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %x = call ptr @addr()
  %r.s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %r.s, label %return [ i8 0, label %s i8 1, label %destroy ]
s:
  call void @use(ptr %x)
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
  %r.s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %r.s, label %return [ i8 0, label %s i8 1, label %destroy ]
s:
  %x = call ptr @addr()
  call void @use(ptr %x)
  br label %destroy
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

define ptr @addr() nounwind willreturn memory(none) {
  %q = call ptr @llvm.threadlocal.address.p0(ptr @t)
  ret ptr %q
}

declare void @use(ptr)
declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare ptr @llvm.threadlocal.address.p0(ptr)

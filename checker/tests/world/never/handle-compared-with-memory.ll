; The handle may be at an offset from the memory that coro.begin is given.
; NEVER: proved, for handle

declare void @free(ptr)
declare noalias ptr @malloc(i64)
declare void @usei(i64)

define ptr @src() presplitcoroutine {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [i8 0, label %c i8 1, label %c]
c:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @usei(i64 1)
  call void @free(ptr %f)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define ptr @tgt() presplitcoroutine {
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [i8 0, label %c i8 1, label %c]
c:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  %e = icmp eq ptr %h, %m
  %z = zext i1 %e to i64
  call void @usei(i64 %z)
  call void @free(ptr %f)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

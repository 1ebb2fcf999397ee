; The source goes on to a second suspend. The target has left by then, and is resumed at the first.
; NEVER: proved, for symmetric transfer

define ptr @src(ptr noundef %q, i1 noundef %c, i32 noundef %n) presplitcoroutine  {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %sz = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %sz)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %s0 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s0, label %out [i8 0, label %r0 i8 1, label %clean]
r0:
  %sv1 = call token @llvm.coro.save(ptr %h)
  %w = call ptr @wh(ptr %q, ptr %h)
  call void @llvm.coro.resume(ptr %w)
  %s1 = call i8 @llvm.coro.suspend(token %sv1, i1 false)
  switch i8 %s1, label %left [i8 0, label %r1 i8 1, label %clean]
left:
  %s2 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s2, label %out [i8 0, label %r2 i8 1, label %clean]
r2:
  call void @ev()
  br label %clean
r1:
  call void @ev2()
  br label %clean
clean:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define ptr @tgt(ptr noundef %q, i1 noundef %c, i32 noundef %n) presplitcoroutine  {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %sz = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %sz)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %s0 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s0, label %out [i8 0, label %r0 i8 1, label %clean]
r0:
  %sv1 = call token @llvm.coro.save(ptr %h)
  call void @llvm.coro.await.suspend.handle(ptr %q, ptr %h, ptr @wh)
  %s1 = call i8 @llvm.coro.suspend(token %sv1, i1 false)
  switch i8 %s1, label %left [i8 0, label %r1 i8 1, label %clean]
left:
  %s2 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s2, label %out [i8 0, label %r2 i8 1, label %clean]
r2:
  call void @ev()
  br label %clean
r1:
  call void @ev2()
  br label %clean
clean:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

declare void @ev()
declare void @ev2()
declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare ptr @wh(ptr, ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare token @llvm.coro.save(ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare void @llvm.coro.resume(ptr)
declare void @llvm.coro.await.suspend.handle(ptr, ptr, ptr)

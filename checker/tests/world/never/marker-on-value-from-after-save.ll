; If @usep resumes the coroutine, the source's %b is poison, so %a lives on. The target ends it, and loads poison.
; NEVER: proved

declare void @use(i32) nounwind
declare void @usep(ptr) nounwind
declare noalias ptr @malloc(i64)
declare void @free(ptr)

define ptr @src() presplitcoroutine {
entry:
  %a = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  %sv = call token @llvm.coro.save(ptr %h)
  call void @usep(ptr %h)
  %b = getelementptr i8, ptr %a, i64 0
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %out [i8 0, label %res i8 1, label %del]
res:
  call void @llvm.lifetime.end.p0(ptr %b)
  %v = load i32, ptr %a
  call void @use(i32 %v)
  br label %del
del:
  %fr = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %fr)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define ptr @tgt() presplitcoroutine {
entry:
  %a = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  %b = getelementptr i8, ptr %a, i64 0
  %sv = call token @llvm.coro.save(ptr %h)
  call void @usep(ptr %h)
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %out [i8 0, label %res i8 1, label %del]
res:
  call void @llvm.lifetime.end.p0(ptr %b)
  %v = load i32, ptr %a
  call void @use(i32 %v)
  br label %del
del:
  %fr = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %fr)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

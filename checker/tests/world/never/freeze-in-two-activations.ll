; If %x is poison, the source passes one value twice, and the target may pass two.
; NEVER: proved

declare void @use(i32) nounwind
declare noalias ptr @malloc(i64)
declare void @free(ptr)

define ptr @src(i32 %x) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %r = freeze i32 %x
  %sv = call token @llvm.coro.save(ptr %h)
  call void @use(i32 %r)
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %out [i8 0, label %res i8 1, label %del]
res:
  call void @use(i32 %r)
  br label %del
del:
  %fr = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %fr)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define ptr @tgt(i32 %x) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %sv = call token @llvm.coro.save(ptr %h)
  %r = freeze i32 %x
  call void @use(i32 %r)
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %out [i8 0, label %res i8 1, label %del]
res:
  %q = freeze i32 %x
  call void @use(i32 %q)
  br label %del
del:
  %fr = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %fr)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

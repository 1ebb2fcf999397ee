; Once the coroutine is resumed, %a is a new copy, and %p leads to the old one.
; NEVER: proved

declare void @use1(i1) nounwind
declare noalias ptr @malloc(i64)
declare void @free(ptr)

!0 = !{}

define ptr @src() presplitcoroutine {
entry:
  %a = alloca i32, !coro.outside.frame !0
  %l = alloca ptr
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  store ptr %a, ptr %l
  %sv = call token @llvm.coro.save(ptr %h)
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %out [i8 0, label %res i8 1, label %del]
res:
  %p = load ptr, ptr %l
  %c = icmp eq ptr %a, %a
  call void @use1(i1 %c)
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
  %a = alloca i32, !coro.outside.frame !0
  %l = alloca ptr
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  store ptr %a, ptr %l
  %sv = call token @llvm.coro.save(ptr %h)
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %out [i8 0, label %res i8 1, label %del]
res:
  %p = load ptr, ptr %l
  %c = icmp eq ptr %a, %p
  call void @use1(i1 %c)
  br label %del
del:
  %fr = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %fr)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

; In the target %a dies with the frame, so the new allocation may have its address.
; NEVER: proved
declare void @use1(i1) nounwind
declare noalias ptr @malloc(i64)
declare void @free(ptr)

define ptr @src() presplitcoroutine {
entry:
  %a = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %sv = call token @llvm.coro.save(ptr %h)
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %out [i8 0, label %res i8 1, label %del]
res:
  br label %del
del:
  %fr = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %fr)
  call void @llvm.lifetime.start.p0(ptr %a)
  %q = call ptr @malloc(i64 4)
  %c = icmp eq ptr %a, %q
  call void @use1(i1 %c)
  call void @llvm.lifetime.end.p0(ptr %a)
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
  %sv = call token @llvm.coro.save(ptr %h)
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %out [i8 0, label %res i8 1, label %del]
res:
  br label %del
del:
  %fr = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %fr)
  %q = call ptr @malloc(i64 4)
  %c = icmp eq ptr %a, %q
  call void @use1(i1 %c)
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare token @llvm.coro.save(ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

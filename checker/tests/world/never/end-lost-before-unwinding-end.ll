; Without the end in the pad, %x is alive at the unwinding `coro.end`, and so dies with the frame.
; A later destroy frees the frame and then stores to %x.
; NEVER: proved

declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare ptr @llvm.coro.begin(token, ptr)
declare ptr @llvm.coro.free(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare void @llvm.coro.end(ptr, i1, token)
declare i64 @llvm.coro.size.i64()
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @usep(ptr)
declare i32 @pers(...)

define ptr @src() presplitcoroutine personality ptr @pers {
entry:
  %x = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  call void @usep(ptr %h)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [i8 0, label %res i8 1, label %del]
res:
  call void @llvm.lifetime.start.p0(ptr %x)
  store i32 1, ptr %x
  invoke void @usep(ptr %x) to label %ok unwind label %lp
lp:
  %e = landingpad {ptr, i32} cleanup
  call void @llvm.lifetime.end.p0(ptr %x)
  call void @llvm.coro.end(ptr %h, i1 true, token none)
  resume {ptr, i32} %e
ok:
  call void @llvm.lifetime.end.p0(ptr %x)
  %s2 = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %s2, label %out [i8 1, label %del]
del:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  call void @llvm.lifetime.start.p0(ptr %x)
  store i32 1, ptr %x
  call void @llvm.lifetime.end.p0(ptr %x)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define ptr @tgt() presplitcoroutine personality ptr @pers {
entry:
  %x = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  call void @usep(ptr %h)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [i8 0, label %res i8 1, label %del]
res:
  call void @llvm.lifetime.start.p0(ptr %x)
  store i32 1, ptr %x
  invoke void @usep(ptr %x) to label %ok unwind label %lp
lp:
  %e = landingpad {ptr, i32} cleanup
  call void @llvm.coro.end(ptr %h, i1 true, token none)
  resume {ptr, i32} %e
ok:
  call void @llvm.lifetime.end.p0(ptr %x)
  %s2 = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %s2, label %out [i8 1, label %del]
del:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  call void @llvm.lifetime.start.p0(ptr %x)
  store i32 1, ptr %x
  call void @llvm.lifetime.end.p0(ptr %x)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

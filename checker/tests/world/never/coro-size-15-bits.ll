; NEVER: proved
; The frame holds a 100,000-byte local, so its size does not fit 16 bits; the target allocates too little.
declare ptr @alloc(i64)
define ptr @src() presplitcoroutine {
e:
  %a = alloca [100000 x i8]
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @alloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  call void @use(ptr %a)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [i8 0, label %cl i8 1, label %cl]
cl:
  call void @ext()
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}
define ptr @tgt() presplitcoroutine {
e:
  %a = alloca [100000 x i8]
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %k = and i64 %n, 65535
  %m = call ptr @alloc(i64 %k)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  call void @use(ptr %a)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [i8 0, label %cl i8 1, label %cl]
cl:
  call void @ext()
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}
declare void @use(ptr)
declare void @ext()
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare void @llvm.coro.end(ptr, i1, token)

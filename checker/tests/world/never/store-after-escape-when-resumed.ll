; @await may resume the coroutine, which hands out %x. Then @other sees 2 there where the source has 1.
; NEVER: proved

@g = global i32 0
declare ptr @malloc(i64)
declare void @free(ptr)
declare void @await(ptr)
declare void @use(ptr)
declare void @show(i32)
declare void @other()
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare token @llvm.coro.save(ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

define ptr @src() presplitcoroutine {
entry:
  %x = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %h = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %save = call token @llvm.coro.save(ptr %h)
  call void @await(ptr %h)
  store i32 1, ptr %x
  call void @other()
  %s = call i8 @llvm.coro.suspend(token %save, i1 false)
  switch i8 %s, label %end [ i8 0, label %resume
                             i8 1, label %cleanup ]
resume:
  store i32 0, ptr %x
  call void @use(ptr %x)
  %s2 = call i8 @llvm.coro.suspend(token none, i1 true)
  %gone = icmp eq i8 %s2, 1
  br i1 %gone, label %last, label %out
last:
  %frame2 = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %frame2)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
unused:
  br label %cleanup
cleanup:
  %frame = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %frame)
  br label %end
end:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define ptr @tgt() presplitcoroutine {
entry:
  %x = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %h = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %save = call token @llvm.coro.save(ptr %h)
  call void @await(ptr %h)
  store i32 2, ptr %x
  call void @other()
  %s = call i8 @llvm.coro.suspend(token %save, i1 false)
  switch i8 %s, label %end [ i8 0, label %resume
                             i8 1, label %cleanup ]
resume:
  store i32 0, ptr %x
  call void @use(ptr %x)
  %s2 = call i8 @llvm.coro.suspend(token none, i1 true)
  %gone = icmp eq i8 %s2, 1
  br i1 %gone, label %last, label %out
last:
  %frame2 = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %frame2)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
unused:
  br label %cleanup
cleanup:
  %frame = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %frame)
  br label %end
end:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

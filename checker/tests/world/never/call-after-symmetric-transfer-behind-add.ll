; Resume once. The source calls @ev on the suspend path. In the target that code follows the transfer and becomes
; unreachable.
; NEVER: proved

declare void @ev()

declare noalias ptr @malloc(i64)

declare void @free(ptr)

declare ptr @wh(ptr, ptr)

define ptr @src(ptr noundef %q, i1 noundef %c) #0 {
e:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [
    i8 0, label %r
    i8 1, label %cl
  ]

r:
  %sv = call token @llvm.coro.save(ptr %h)
  %w = call ptr @wh(ptr %q, ptr %h)
  call void @llvm.coro.resume(ptr %w)
  %t = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %t, label %d [
    i8 0, label %r2
    i8 1, label %cl
  ]

d:
  %z = add i8 1, 1
  call void @ev()
  br label %out

r2:
  br label %cl

cl:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  br label %out

out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define ptr @tgt(ptr noundef %q, i1 noundef %c) #0 {
e:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [
    i8 0, label %r
    i8 1, label %cl
  ]

r:
  %sv = call token @llvm.coro.save(ptr %h)
  call void @llvm.coro.await.suspend.handle(ptr %q, ptr %h, ptr @wh)
  %t = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %t, label %d [
    i8 0, label %r2
    i8 1, label %cl
  ]

d:
  %z = add i8 1, 1
  call void @ev()
  br label %out

r2:
  br label %cl

cl:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  br label %out

out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

declare void @llvm.coro.await.suspend.handle(ptr, ptr, ptr)

declare ptr @llvm.coro.begin(token, ptr writeonly) #1

declare void @llvm.coro.end(ptr, i1, token) #1

declare ptr @llvm.coro.free(token, ptr readonly captures(none)) #2

declare token @llvm.coro.id(i32, ptr readnone, ptr readonly captures(none), ptr) #3

declare void @llvm.coro.resume(ptr)

declare token @llvm.coro.save(ptr) #4

declare i64 @llvm.coro.size.i64() #5

declare i8 @llvm.coro.suspend(token, i1) #1

attributes #0 = { presplitcoroutine }
attributes #1 = { nounwind }
attributes #2 = { nounwind memory(argmem: read) }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #4 = { nomerge nounwind }
attributes #5 = { nounwind memory(none) }

; With %c false, the target runs the final save, which nulls the resume entry, and then suspends at %s1. coro.done
; is true and a resume calls null. The source is not done, and a resume calls @ev.
; EXPECT: langref refuted

declare void @ev()

declare noalias ptr @malloc(i64)

declare void @free(ptr)

define ptr @src(ptr noundef %q, i1 noundef %c) #0 {
e:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  br i1 %c, label %y, label %no

y:
  %sv2 = call token @llvm.coro.save(ptr %h)
  %s2 = call i8 @llvm.coro.suspend(token %sv2, i1 true)
  switch i8 %s2, label %out [
    i8 0, label %r2
    i8 1, label %clean
  ]

r2:
  unreachable

no:
  %s1 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s1, label %out [
    i8 0, label %r1
    i8 1, label %clean
  ]

r1:
  call void @ev()
  br label %clean

clean:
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
  %sv2 = call token @llvm.coro.save(ptr %h)
  br i1 %c, label %y, label %no

y:
  %s2 = call i8 @llvm.coro.suspend(token %sv2, i1 true)
  switch i8 %s2, label %out [
    i8 0, label %r2
    i8 1, label %clean
  ]

r2:
  unreachable

no:
  %s1 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s1, label %out [
    i8 0, label %r1
    i8 1, label %clean
  ]

r1:
  call void @ev()
  br label %clean

clean:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  br label %out

out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

declare ptr @llvm.coro.begin(token, ptr writeonly) #1

declare void @llvm.coro.end(ptr, i1, token) #1

declare ptr @llvm.coro.free(token, ptr readonly captures(none)) #2

declare token @llvm.coro.id(i32, ptr readnone, ptr readonly captures(none), ptr) #3

declare token @llvm.coro.save(ptr) #4

declare i64 @llvm.coro.size.i64() #5

declare i8 @llvm.coro.suspend(token, i1) #1

attributes #0 = { presplitcoroutine }
attributes #1 = { nounwind }
attributes #2 = { nounwind memory(argmem: read) }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #4 = { nomerge nounwind }
attributes #5 = { nounwind memory(none) }

; The target stores null over the resume entry and suspends. A resume calls null; in the source it calls @ev.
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
  store ptr null, ptr %h, align 8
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

declare i64 @llvm.coro.size.i64() #4

declare i8 @llvm.coro.suspend(token, i1) #1

attributes #0 = { presplitcoroutine }
attributes #1 = { nounwind }
attributes #2 = { nounwind memory(argmem: read) }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #4 = { nounwind memory(none) }

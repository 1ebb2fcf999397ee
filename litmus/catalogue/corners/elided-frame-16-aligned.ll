; The caller elides the frame into an alloca of alignment 8, at 8 mod 16. `noundef align 16` in the target is then
; UB.
; EXPECT: langref refuted

declare void @usep(ptr)

declare noalias ptr @malloc(i64)

declare void @free(ptr)

define ptr @src(ptr %p, i8 %x) #0 {
e:
  %id = call token @llvm.coro.id(i32 8, ptr null, ptr null, ptr null)
  %need = call i1 @llvm.coro.alloc(token %id)
  br i1 %need, label %al, label %beg

al:
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  br label %beg

beg:
  %mem = phi ptr [ null, %e ], [ %m, %al ]
  %h = call ptr @llvm.coro.begin(token %id, ptr %mem)
  call void @usep(ptr %h)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [
    i8 0, label %r
    i8 1, label %d
  ]

r:
  br label %cl

d:
  br label %cl

cl:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  br label %out

out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define ptr @tgt(ptr %p, i8 %x) #0 {
e:
  %id = call token @llvm.coro.id(i32 8, ptr null, ptr null, ptr null)
  %need = call i1 @llvm.coro.alloc(token %id)
  br i1 %need, label %al, label %beg

al:
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  br label %beg

beg:
  %mem = phi ptr [ null, %e ], [ %m, %al ]
  %h = call ptr @llvm.coro.begin(token %id, ptr %mem)
  call void @usep(ptr noundef align 16 %h)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [
    i8 0, label %r
    i8 1, label %d
  ]

r:
  br label %cl

d:
  br label %cl

cl:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  br label %out

out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

declare i1 @llvm.coro.alloc(token) #1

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

; %a is alive at the save, so it dies with the frame. The target loads it after the frame has been freed.
; NEVER: proved

declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare void @await(ptr, ptr) nounwind
declare void @g() nounwind
declare void @use(i32) nounwind
declare void @usep(ptr) nounwind

define ptr @src(i1 noundef %c) presplitcoroutine {
entry:
  %a = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  store i32 1, ptr %a
  %sv = call token @llvm.coro.save(ptr %h)
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %suspended [ i8 0, label %resume
                                   i8 1, label %cleanup ]
suspended:
  br label %out
resume:
  br label %cleanup
cleanup:
  %v = load i32, ptr %a
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  call void @use(i32 %v)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define ptr @tgt(i1 noundef %c) presplitcoroutine {
entry:
  %a = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  store i32 1, ptr %a
  %sv = call token @llvm.coro.save(ptr %h)
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %suspended [ i8 0, label %resume
                                   i8 1, label %cleanup ]
suspended:
  br label %out
resume:
  br label %cleanup
cleanup:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  %v = load i32, ptr %a
  call void @use(i32 %v)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

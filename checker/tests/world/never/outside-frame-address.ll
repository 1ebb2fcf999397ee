; A resumed activation has its own copy of %a. The target shows its address where the source shows that of the first
; copy.
; NEVER: proved

declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare void @await(ptr, ptr) nounwind
declare void @g() nounwind
declare void @use(i32) nounwind
declare void @usep(ptr) nounwind
declare void @usei(i64) nounwind

define ptr @src(i1 noundef %c) presplitcoroutine {
entry:
  %a = alloca i32, !coro.outside.frame !{}
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  call void @llvm.lifetime.start.p0(ptr %a)
  %i = ptrtoint ptr %a to i64
  call void @usei(i64 %i)
  call void @llvm.lifetime.end.p0(ptr %a)
  %sv = call token @llvm.coro.save(ptr %h)
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %suspended [ i8 0, label %resume
                                   i8 1, label %cleanup ]
suspended:
  br label %out
resume:
  call void @llvm.lifetime.start.p0(ptr %a)
  %j = ptrtoint ptr %a to i64
  call void @usei(i64 %i)
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %cleanup
cleanup:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define ptr @tgt(i1 noundef %c) presplitcoroutine {
entry:
  %a = alloca i32, !coro.outside.frame !{}
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  call void @llvm.lifetime.start.p0(ptr %a)
  %i = ptrtoint ptr %a to i64
  call void @usei(i64 %i)
  call void @llvm.lifetime.end.p0(ptr %a)
  %sv = call token @llvm.coro.save(ptr %h)
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %suspended [ i8 0, label %resume
                                   i8 1, label %cleanup ]
suspended:
  br label %out
resume:
  call void @llvm.lifetime.start.p0(ptr %a)
  %j = ptrtoint ptr %a to i64
  call void @usei(i64 %j)
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %cleanup
cleanup:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

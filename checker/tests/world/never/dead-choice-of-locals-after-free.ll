; Without markers, %x and %y are alive at the save and die with the frame. The target then loads from one of them.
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

define ptr @src(i1 noundef %c) presplitcoroutine {
entry:
  %x = alloca i32
  %y = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %h = call ptr @llvm.coro.begin(token %id, ptr %memory)
  call void @llvm.lifetime.start.p0(ptr %x)
  call void @llvm.lifetime.start.p0(ptr %y)
  call void @llvm.lifetime.end.p0(ptr %x)
  call void @llvm.lifetime.end.p0(ptr %y)
  %save = call token @llvm.coro.save(ptr %h)
  call void @await(ptr %h)
  %s = call i8 @llvm.coro.suspend(token %save, i1 false)
  switch i8 %s, label %end [ i8 0, label %resume
                             i8 1, label %cleanup ]
resume:
  br label %cleanup
cleanup:
  %frame = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %frame)
  %p = select i1 %c, ptr %x, ptr %y
  %v = load i32, ptr %p
  br label %end
end:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define ptr @tgt(i1 noundef %c) presplitcoroutine {
entry:
  %x = alloca i32
  %y = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %h = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %save = call token @llvm.coro.save(ptr %h)
  call void @await(ptr %h)
  %s = call i8 @llvm.coro.suspend(token %save, i1 false)
  switch i8 %s, label %end [ i8 0, label %resume
                             i8 1, label %cleanup ]
resume:
  br label %cleanup
cleanup:
  %frame = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %frame)
  %p = select i1 %c, ptr %x, ptr %y
  %v = load i32, ptr %p
  br label %end
end:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

; If @usep resumes the coroutine, the target has yet to compute %v, and passes poison.
; NEVER: proved

declare void @use(i32) nounwind
declare void @usep(ptr) nounwind
declare noalias ptr @malloc(i64)
declare void @free(ptr)

define ptr @src(i32 noundef %x) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %v = add i32 %x, 1
  %sv = call token @llvm.coro.save(ptr %h)
  call void @usep(ptr %h)
  br label %w
w:
  %first = phi i1 [true, %entry], [false, %res]
  call void @use(i32 %v)
  br i1 %first, label %sus, label %done
sus:
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %out [i8 0, label %res i8 1, label %del]
res:
  br label %w
done:
  br label %del
del:
  %fr = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %fr)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define ptr @tgt(i32 noundef %x) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %sv = call token @llvm.coro.save(ptr %h)
  call void @usep(ptr %h)
  %v = add i32 %x, 1
  br label %w
w:
  %first = phi i1 [true, %entry], [false, %res]
  call void @use(i32 %v)
  br i1 %first, label %sus, label %done
sus:
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %out [i8 0, label %res i8 1, label %del]
res:
  br label %w
done:
  br label %del
del:
  %fr = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %fr)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

; The two differ if the frame is elided and the linker picks another copy of @o.
; NEVER: proved
define ptr @src() presplitcoroutine {
e:
  %a = alloca i64
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %na = call i1 @llvm.coro.alloc(token %id)
  br i1 %na, label %al, label %bg
al:
  %sz = call i64 @llvm.coro.size.i64()
  %m0 = call ptr @malloc(i64 %sz)
  br label %bg
bg:
  %mem = phi ptr [null, %e], [%m0, %al]
  %h = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %c = call i1 @o()
  %d = xor i1 %na, true
  %b = and i1 %c, %d
  %v = zext i1 %b to i64
  call void @out(i64 %v)
  %sv1 = call token @llvm.coro.save(ptr %h)
  %s1 = call i8 @llvm.coro.suspend(token %sv1, i1 false)
  switch i8 %s1, label %ret [i8 0, label %r1 i8 1, label %cl]
r1:
  br label %cl
cl:
  %fr = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %fr)
  br label %ret
ret:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}
define ptr @tgt() presplitcoroutine {
e:
  %a = alloca i64
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %na = call i1 @llvm.coro.alloc(token %id)
  br i1 %na, label %al, label %bg
al:
  %sz = call i64 @llvm.coro.size.i64()
  %m0 = call ptr @malloc(i64 %sz)
  br label %bg
bg:
  %mem = phi ptr [null, %e], [%m0, %al]
  %h = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %c = call i1 @o()
  %d = xor i1 %na, true
  %b = and i1 %c, %d
  %v = zext i1 %b to i64
  call void @out(i64 0)
  %sv1 = call token @llvm.coro.save(ptr %h)
  %s1 = call i8 @llvm.coro.suspend(token %sv1, i1 false)
  switch i8 %s1, label %ret [i8 0, label %r1 i8 1, label %cl]
r1:
  br label %cl
cl:
  %fr = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %fr)
  br label %ret
ret:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}
@a = global i64 0
@b = global i64 0
@t = thread_local global i64 0
@u = thread_local global i64 0
define linkonce_odr i1 @o() {
  ret i1 false
}
declare void @out(i64)
declare noalias ptr @malloc(i64)
declare void @free(ptr)

; Only an elided frame leads to %y, where the target relies on the body of @o2.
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
  br i1 %na, label %n, label %y
y:
  %v = call i64 @o2()
  call void @out(i64 %v)
  br label %n
n:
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
  br i1 %na, label %n, label %y
y:
  %v = call i64 @o2()
  call void @out(i64 0)
  br label %n
n:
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
define linkonce_odr i64 @o2() {
  ret i64 0
}
declare void @out(i64)
declare noalias ptr @malloc(i64)
declare void @free(ptr)

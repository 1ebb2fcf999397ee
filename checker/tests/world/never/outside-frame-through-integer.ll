; InstCombine takes %q for %a, although a resumed activation has its own copy of %a.
; NEVER: refuted

!0 = !{}
declare void @await(ptr) nounwind

define ptr @src() presplitcoroutine {
e:
  %a = alloca i32, !coro.outside.frame !0
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %i = ptrtoint ptr %a to i64
  store i32 1, ptr %a
  %sv = call token @llvm.coro.save(ptr %h)
  call void @await(ptr %h)
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %out [i8 0, label %r i8 1, label %cl]
r:
  %q = inttoptr i64 %i to ptr
  %v = load i32, ptr %q
  call void @usei(i32 %v)
  br label %cl
cl:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

define ptr @tgt() presplitcoroutine {
e:
  %a = alloca i32, !coro.outside.frame !0
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  %i = ptrtoint ptr %a to i64
  store i32 1, ptr %a
  %sv = call token @llvm.coro.save(ptr %h)
  call void @await(ptr %h)
  %s = call i8 @llvm.coro.suspend(token %sv, i1 false)
  switch i8 %s, label %out [i8 0, label %r i8 1, label %cl]
r:
  %q = inttoptr i64 %i to ptr
  %v = load i32, ptr %a
  call void @usei(i32 %v)
  br label %cl
cl:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  br label %out
out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

declare void @usei(i32)

declare noalias ptr @malloc(i64)

declare void @free(ptr)

; A caller that makes, resumes and destroys a coroutine is replaced by what that does.
; EXPECT: langref proved

define i32 @src() {
entry:
  %h = call ptr @gen()
  call void @llvm.coro.resume(ptr %h)
  %p = getelementptr inbounds i8, ptr %h, i64 16
  %v = load i32, ptr %p
  call void @llvm.coro.destroy(ptr %h)
  ret i32 %v
}

define i32 @tgt() {
entry:
  call void @f()
  ret i32 2
}

define ptr @gen() presplitcoroutine {
entry:
  %p = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr %p, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  store i32 1, ptr %p
  %r.s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %r.s, label %return [ i8 0, label %s i8 1, label %destroy ]
s:
  store i32 2, ptr %p
  call void @f()
  %r.t = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %r.t, label %return [ i8 0, label %t i8 1, label %destroy ]
t:
  br label %destroy
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}


declare void @f()
declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare void @llvm.coro.resume(ptr)
declare void @llvm.coro.destroy(ptr)

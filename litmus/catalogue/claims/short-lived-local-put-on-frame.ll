; A split that treats everything as crossing puts on the frame a local that is never alive at a
; suspend, and that is read after the frame is freed.
; EXPECT: langref refuted
; EXPECT: durable-locals refuted
; EXPECT: ../models/ends-all-locals.toml proved

define ptr @src() presplitcoroutine {
entry:
  %a = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %r = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %r, label %return [ i8 0, label %resumed
                                i8 1, label %destroy ]
resumed:
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 7, ptr %a
  %done = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %done)
  %v = load i32, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @observe(i32 %v)
  br label %return
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

define ptr @tgt() {
entry:
  %hdl = call ptr @malloc(i64 24)
  store ptr @tgt.resume, ptr %hdl
  %destroy.addr = getelementptr inbounds i8, ptr %hdl, i64 8
  store ptr @tgt.destroy, ptr %destroy.addr
  ret ptr %hdl
}

define internal fastcc void @tgt.resume(ptr %hdl) {
entry:
  %a = getelementptr inbounds i8, ptr %hdl, i64 16
  store i32 7, ptr %a
  call void @free(ptr %hdl)
  %v = load i32, ptr %a
  call void @observe(i32 %v)
  ret void
}

define internal fastcc void @tgt.destroy(ptr %hdl) {
entry:
  call void @free(ptr %hdl)
  ret void
}

declare void @observe(i32)
declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)

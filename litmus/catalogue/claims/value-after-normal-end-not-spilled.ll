; Only the first activation runs the code after a normal coro.end, so a value used there needs no
; spill.
; EXPECT: langref proved

define ptr @src(i32 %x) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %r = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %r, label %return [ i8 0, label %destroy
                                i8 1, label %destroy ]
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  call void @observe(i32 %x)
  ret ptr %hdl
}

define ptr @tgt(i32 %x) {
entry:
  %hdl = call ptr @malloc(i64 16)
  store ptr @tgt.resume, ptr %hdl
  %destroy.addr = getelementptr inbounds i8, ptr %hdl, i64 8
  store ptr @tgt.destroy, ptr %destroy.addr
  call void @observe(i32 %x)
  ret ptr %hdl
}

define internal fastcc void @tgt.resume(ptr %hdl) {
entry:
  call void @free(ptr %hdl)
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
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)

; A local with no markers escapes before and after a suspend, and the split leaves it on the stack.
; Its address changes, whatever markers mean.
; EXPECT: langref refuted
; EXPECT: undef-store refuted
; EXPECT: fresh-address refuted

define ptr @src() presplitcoroutine {
entry:
  %a = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  store i32 1, ptr %a
  call void @use(ptr %a)
  %r = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %r, label %return [ i8 0, label %resumed
                                i8 1, label %destroy ]
resumed:
  store i32 2, ptr %a
  call void @use(ptr %a)
  br label %destroy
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
  %a = alloca i32
  %hdl = call ptr @malloc(i64 16)
  store ptr @tgt.resume, ptr %hdl
  %destroy.addr = getelementptr inbounds i8, ptr %hdl, i64 8
  store ptr @tgt.destroy, ptr %destroy.addr
  store i32 1, ptr %a
  call void @use(ptr %a)
  ret ptr %hdl
}

define internal fastcc void @tgt.resume(ptr %hdl) {
entry:
  %a = alloca i32
  store i32 2, ptr %a
  call void @use(ptr %a)
  call void @free(ptr %hdl)
  ret void
}

define internal fastcc void @tgt.destroy(ptr %hdl) {
entry:
  call void @free(ptr %hdl)
  ret void
}

declare void @use(ptr)
declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)

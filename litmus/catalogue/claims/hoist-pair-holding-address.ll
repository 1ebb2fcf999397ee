; The calling convention packs the address of a local into a pair of integers, and the packing is
; hoisted out of a loop that restarts the local and suspends.
; EXPECT: langref proved
; EXPECT: fresh-address refuted

define ptr @src() presplitcoroutine {
entry:
  %a = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %a)
  %address = ptrtoint ptr %a to i64
  %pair = insertvalue [2 x i64] [i64 1, i64 0], i64 %address, 1
  store i32 0, ptr %a
  call void @pass([2 x i64] %pair)
  call void @llvm.lifetime.end.p0(ptr %a)
  %r = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %r, label %return [ i8 0, label %loop
                                i8 1, label %destroy ]
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

define ptr @tgt() presplitcoroutine {
entry:
  %a = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %address = ptrtoint ptr %a to i64
  %pair = insertvalue [2 x i64] [i64 1, i64 0], i64 %address, 1
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 0, ptr %a
  call void @pass([2 x i64] %pair)
  call void @llvm.lifetime.end.p0(ptr %a)
  %r = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %r, label %return [ i8 0, label %loop
                                i8 1, label %destroy ]
destroy:
  %frame = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %frame)
  br label %return
return:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

declare void @pass([2 x i64])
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

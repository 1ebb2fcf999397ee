; `range` makes poison of the byte, and the field keeps that for the next lifetime of %a.
; NEVER: proved

@tgt.resumers = private constant [3 x ptr] [ptr @tgt.resume, ptr @tgt.resume, ptr @tgt.resume]

define ptr @src() presplitcoroutine {
entry:
  %a = alloca i32
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.memset.p0.i64(ptr %a, i8 range(i8 1, 2) 0, i64 4, i1 false)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %a)
  %v = load i32, ptr %a
  call void @show(i32 %v)
  call void @llvm.lifetime.end.p0(ptr %a)
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  %waits = icmp eq i8 %how, -1
  br i1 %waits, label %out, label %resumed
resumed:
  %dead = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %dead)
  br label %out
out:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

define ptr @tgt() {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr @tgt, ptr @tgt.resumers)
  %mem = call ptr @malloc(i64 32)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  store ptr @tgt.resume, ptr %hdl
  %destroy = getelementptr i8, ptr %hdl, i64 8
  store ptr @tgt.resume, ptr %destroy
  %a = getelementptr i8, ptr %hdl, i64 16
  br label %body
body:
  call void @llvm.memset.p0.i64(ptr %a, i8 range(i8 1, 2) 0, i64 4, i1 false)
  %v = load i32, ptr %a
  call void @show(i32 %v)
  ret ptr %hdl
}

define internal fastcc void @tgt.resume(ptr align 8 dereferenceable(32) %hdl) {
entry:
  call void @free(ptr %hdl)
  ret void
}

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @show(i32)
declare noalias ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

; A masked heap cell keeps a pointer to a dead local, whose alloca goes with the ramp in the target.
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
  store i32 1, ptr %a
  %cell = call ptr @malloc(i64 8)
  %c2 = call ptr @llvm.ptrmask.p0.i64(ptr %cell, i64 -1)
store ptr %a, ptr %c2
  call void @llvm.lifetime.end.p0(ptr %a)
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  %waits = icmp eq i8 %how, -1
  br i1 %waits, label %out, label %resumed
resumed:
  %p = load ptr, ptr %cell
  %v = load i32, ptr %p
  %dead = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %dead)
  br label %out
out:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

define ptr @tgt() {
entry:
  %a = alloca i32

  %id = call token @llvm.coro.id(i32 0, ptr null, ptr @tgt, ptr @tgt.resumers)
  %mem = call ptr @malloc(i64 32)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  store ptr @tgt.resume, ptr %hdl
  %destroy = getelementptr i8, ptr %hdl, i64 8
  store ptr @tgt.resume, ptr %destroy
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 1, ptr %a
  %cell = call ptr @malloc(i64 8)
  %c2 = call ptr @llvm.ptrmask.p0.i64(ptr %cell, i64 -1)
store ptr %a, ptr %c2
  call void @llvm.lifetime.end.p0(ptr %a)
  %slot = getelementptr i8, ptr %hdl, i64 16
  store ptr %cell, ptr %slot
  ret ptr %hdl
}

define internal fastcc void @tgt.resume(ptr align 8 dereferenceable(32) %hdl) {
entry:
  %slot = getelementptr i8, ptr %hdl, i64 16
  %cell = load ptr, ptr %slot
  %p = load ptr, ptr %cell
  %v = load i32, ptr %p
  call void @free(ptr %hdl)
  ret void
}

declare ptr @malloc(i64)
declare void @free(ptr)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

declare ptr @llvm.ptrmask.p0.i64(ptr, i64)

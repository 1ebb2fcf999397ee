; Once `coro.free` has run, the allocator may write in its memory again.
; The target then reloads %n from there.
; NEVER: proved

@tgt.resumers = private constant [3 x ptr] [ptr @tgt.resume, ptr @tgt.resume, ptr @tgt.resume]

define ptr @src(i32 %n) presplitcoroutine {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  %waits = icmp eq i8 %how, -1
  br i1 %waits, label %out, label %resumed
resumed:
  %dead = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @recycle(ptr %dead)
  call void @show(i32 %n)
  br label %out
out:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

define ptr @tgt(i32 %n) {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr @tgt, ptr @tgt.resumers)
  %mem = call ptr @malloc(i64 32)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  store ptr @tgt.resume, ptr %hdl
  %destroy = getelementptr i8, ptr %hdl, i64 8
  store ptr @tgt.resume, ptr %destroy
  %slot = getelementptr i8, ptr %hdl, i64 16
  store i32 %n, ptr %slot
  ret ptr %hdl
}

define internal fastcc void @tgt.resume(ptr align 8 dereferenceable(32) %hdl) {
entry:
  call void @recycle(ptr %hdl)
  %slot = getelementptr i8, ptr %hdl, i64 16
  %n = load i32, ptr %slot
  call void @show(i32 %n)
  ret void
}

declare void @recycle(ptr) nofree nosync

declare ptr @malloc(i64)
declare void @show(i32)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)

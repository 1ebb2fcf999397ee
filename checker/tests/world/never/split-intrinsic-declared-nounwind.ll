; LLVM ignores what the declaration of an intrinsic says, so the pad can be reached.
; NEVER: proved

@tgt.resumers = private constant [3 x ptr] [ptr @tgt.resume, ptr @tgt.resume, ptr @tgt.resume]

define ptr @src(ptr %other) presplitcoroutine personality ptr @personality {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  invoke void @llvm.coro.resume(ptr %other) to label %on unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @show(i32 1)
  br label %on
on:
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

define ptr @tgt(ptr %other) personality ptr @personality {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr @tgt, ptr @tgt.resumers)
  %mem = call ptr @malloc(i64 32)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  store ptr @tgt.resume, ptr %hdl
  %destroy = getelementptr i8, ptr %hdl, i64 8
  store ptr @tgt.resume, ptr %destroy
  invoke void @llvm.coro.resume(ptr %other) to label %on unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @show(i32 2)
  br label %on
on:
  ret ptr %hdl
}

define internal fastcc void @tgt.resume(ptr align 8 dereferenceable(32) %hdl) personality ptr @personality {
entry:
  call void @free(ptr %hdl)
  ret void
}

declare void @llvm.coro.resume(ptr) nounwind

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @show(i32)
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare i32 @personality(...)

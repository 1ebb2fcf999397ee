; After the unwinding end, %v and %w are poison, so the target may have anything for them. It may not for %r.
; NEVER: proved

@tgt.resumers = private constant [3 x ptr] [ptr @tgt.destroy, ptr @tgt.destroy, ptr @tgt.destroy]

define ptr @src(i32 noundef %n) presplitcoroutine personality ptr @personality {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  invoke void @use(ptr %hdl) to label %got unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  call void @llvm.coro.end(ptr %hdl, i1 true, token none)
  resume { ptr, i32 } %e
got:
  %v = phi i32 [ %n, %entry ]
  %how = call i8 @llvm.coro.suspend(token none, i1 true)
  %waits = icmp eq i8 %how, -1
  br i1 %waits, label %out, label %destroyed
destroyed:
  %w = add i32 %v, 1
  call void @tick()
  %r = add i32 %n, 1
  call void @show(i32 %r)
  call void @show(i32 %w)
  call void @show(i32 %n)
  %dead = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %dead)
  br label %out
out:
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

define ptr @tgt(i32 noundef %n) personality ptr @personality {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr @tgt, ptr @tgt.resumers)
  %mem = call ptr @malloc(i64 24)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  store ptr @tgt.destroy, ptr %hdl
  %destroy = getelementptr i8, ptr %hdl, i64 8
  store ptr @tgt.destroy, ptr %destroy
  %n.slot = getelementptr i8, ptr %hdl, i64 16
  store i32 %n, ptr %n.slot
  invoke void @use(ptr %hdl) to label %got unwind label %pad
pad:
  %e = landingpad { ptr, i32 } cleanup
  store ptr null, ptr %hdl
  resume { ptr, i32 } %e
got:
  %v.slot = getelementptr i8, ptr %hdl, i64 20
  store i32 %n, ptr %v.slot
  store ptr null, ptr %hdl
  ret ptr %hdl
}

define internal fastcc void @tgt.destroy(ptr align 8 dereferenceable(24) %hdl) personality ptr @personality {
entry:
  %n.slot = getelementptr i8, ptr %hdl, i64 16
  %n = load i32, ptr %n.slot
  %v.slot = getelementptr i8, ptr %hdl, i64 20
  %v = load i32, ptr %v.slot
  %w = add i32 %v, 1
  call void @tick()
  call void @show(i32 %w)
  call void @show(i32 %w)
  call void @show(i32 %n)
  call void @free(ptr %hdl)
  ret void
}

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @use(ptr)
declare void @show(i32)
declare void @tick()
declare token @llvm.coro.id(i32, ptr, ptr, ptr)
declare i64 @llvm.coro.size.i64()
declare ptr @llvm.coro.begin(token, ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare ptr @llvm.coro.free(token, ptr)
declare void @llvm.coro.end(ptr, i1, token)
declare i32 @personality(...)

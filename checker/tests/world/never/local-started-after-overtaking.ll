; The ramp is overtaken in @post, and does not keep %local alive once the frame is freed.
; NEVER: refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%f.Frame = type { ptr, ptr, i32, i1 }

@f.resumers = private constant [3 x ptr] [ptr @f.resume, ptr @f.destroy, ptr @f.cleanup]

define ptr @src(ptr %p) presplitcoroutine {
entry:
  %local = alloca i32, align 4
  %id = call token @llvm.coro.id(i32 16, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %memory = call ptr @malloc(i64 %size)
  %handle = call ptr @llvm.coro.begin(token %id, ptr %memory)
  %skip = icmp eq ptr %local, %p
  br i1 %skip, label %resumed, label %wait

wait:
  %save = call token @llvm.coro.save(ptr %handle)
  call void @post(ptr %handle)
  %how = call i8 @llvm.coro.suspend(token %save, i1 false)
  switch i8 %how, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:
  call void @llvm.lifetime.start.p0(ptr %local)
  call void @keep(ptr %local)
  br label %cleanup

cleanup:
  %frame = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %frame)
  br label %out

out:
  call void @llvm.coro.end(ptr %handle, i1 false, token none)
  ret ptr %handle
}

define ptr @tgt(ptr %p) {
entry:
  %local = alloca i32, align 4
  %id = call token @llvm.coro.id(i32 16, ptr null, ptr null, ptr @f.resumers)
  %memory = call ptr @malloc(i64 24)
  %handle = call noalias nonnull ptr @llvm.coro.begin(token %id, ptr %memory)
  %resume.addr = getelementptr inbounds nuw %f.Frame, ptr %handle, i32 0, i32 0
  store ptr @f.resume, ptr %resume.addr, align 8
  %destroy.addr = getelementptr inbounds nuw %f.Frame, ptr %handle, i32 0, i32 1
  store ptr @f.destroy, ptr %destroy.addr, align 8
  br label %AllocaSpillBB

AllocaSpillBB:
  %local.reload.addr = getelementptr inbounds %f.Frame, ptr %handle, i32 0, i32 2
  br label %PostSpill

PostSpill:
  %skip = icmp eq ptr %local.reload.addr, %p
  br i1 %skip, label %resumed, label %CoroSave

CoroSave:
  %index.addr1 = getelementptr inbounds nuw %f.Frame, ptr %handle, i32 0, i32 3
  store i1 false, ptr %index.addr1, align 1
  br label %AfterCoroSave

AfterCoroSave:
  call void @post(ptr %handle)
  br label %CoroSuspend

CoroSuspend:
  br label %resume.0.landing

resume.0.landing:
  br label %AfterCoroSuspend

AfterCoroSuspend:
  switch i8 -1, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:
  call void @keep(ptr %local.reload.addr)
  br label %cleanup

cleanup:
  %frame = call ptr @llvm.coro.free(token %id, ptr %handle)
  call void @free(ptr %frame)
  br label %out

out:
  br label %CoroEnd

CoroEnd:
  br label %AfterCoroEnd

AfterCoroEnd:
  ret ptr %handle
}

define internal fastcc void @f.resume(ptr noundef nonnull align 8 dereferenceable(24) %handle) {
entry.resume:
  %local.reload.addr = getelementptr inbounds %f.Frame, ptr %handle, i32 0, i32 2
  br label %resume.entry

resume.entry:
  br label %resume.0

resume.0:
  br label %resume.0.landing

resume.0.landing:
  br label %AfterCoroSuspend

AfterCoroSuspend:
  switch i8 0, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:
  call void @keep(ptr %local.reload.addr)
  br label %cleanup

cleanup:
  call void @free(ptr %handle)
  br label %out

out:
  br label %CoroEnd

CoroEnd:
  ret void
}

define internal fastcc void @f.destroy(ptr noundef nonnull align 8 dereferenceable(24) %handle) {
entry.destroy:
  %local.reload.addr = getelementptr inbounds %f.Frame, ptr %handle, i32 0, i32 2
  br label %resume.entry

resume.entry:
  br label %resume.0

resume.0:
  br label %resume.0.landing

resume.0.landing:
  br label %AfterCoroSuspend

AfterCoroSuspend:
  switch i8 1, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:
  call void @keep(ptr %local.reload.addr)
  br label %cleanup

cleanup:
  call void @free(ptr %handle)
  br label %out

out:
  br label %CoroEnd

CoroEnd:
  ret void
}

define internal fastcc void @f.cleanup(ptr noundef nonnull align 8 dereferenceable(24) %handle) {
entry.cleanup:
  %local.reload.addr = getelementptr inbounds %f.Frame, ptr %handle, i32 0, i32 2
  br label %resume.entry

resume.entry:
  br label %resume.0

resume.0:
  br label %resume.0.landing

resume.0.landing:
  br label %AfterCoroSuspend

AfterCoroSuspend:
  switch i8 1, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:
  call void @keep(ptr %local.reload.addr)
  br label %cleanup

cleanup:
  call void @free(ptr null)
  br label %out

out:
  br label %CoroEnd

CoroEnd:
  ret void
}

declare token @llvm.coro.id(i32, ptr readnone, ptr readonly captures(none), ptr) nocallback nofree nosync nounwind willreturn memory(argmem: read)

declare i64 @llvm.coro.size.i64() nounwind memory(none)

declare ptr @malloc(i64)

declare ptr @llvm.coro.begin(token, ptr writeonly) nounwind

declare token @llvm.coro.save(ptr) nomerge nounwind

declare void @post(ptr) nounwind

declare i8 @llvm.coro.suspend(token, i1) nounwind

declare void @llvm.lifetime.start.p0(ptr captures(none)) nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)

declare void @keep(ptr) nounwind

declare ptr @llvm.coro.free(token, ptr readonly captures(none)) nounwind memory(argmem: read)

declare void @free(ptr)

declare void @llvm.coro.end(ptr, i1, token) nounwind

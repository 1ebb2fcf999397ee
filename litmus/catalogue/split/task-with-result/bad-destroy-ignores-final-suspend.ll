; Destroy does not test for the final suspend, so it cancels a finished task.
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%f.Frame = type { ptr, ptr, i32, i32, i1 }

@f.resumers = private constant [3 x ptr] [ptr @f.resume, ptr @f.destroy, ptr @f.cleanup]

define ptr @f(i32 noundef %n) {
entry:
  %promise = alloca i32, align 4
  %box = alloca i32, align 4
  %mem = call ptr @malloc(i64 32)
  %resume.addr = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 0
  store ptr @f.resume, ptr %resume.addr, align 8
  %destroy.addr = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 1
  store ptr @f.destroy, ptr %destroy.addr, align 8
  %box.reload.addr = getelementptr inbounds %f.Frame, ptr %mem, i32 0, i32 3
  %promise.reload.addr = getelementptr inbounds %f.Frame, ptr %mem, i32 0, i32 2
  store i32 0, ptr %promise.reload.addr, align 4
  store i32 %n, ptr %box.reload.addr, align 4
  call void @lend(ptr %box.reload.addr, i64 4)
  %index.addr4 = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 4
  store i1 false, ptr %index.addr4, align 1
  ret ptr %mem
}

declare void @lend(ptr, i64)

declare void @revoke(ptr)

declare ptr @malloc(i64)

declare void @free(ptr)

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare token @llvm.coro.id(i32, ptr readnone, ptr readonly captures(none), ptr) #0

; Function Attrs: nounwind memory(none)
declare i64 @llvm.coro.size.i64() #1

; Function Attrs: nounwind
declare ptr @llvm.coro.begin(token, ptr writeonly) #2

; Function Attrs: nounwind
declare i8 @llvm.coro.suspend(token, i1) #2

; Function Attrs: nounwind memory(argmem: read)
declare ptr @llvm.coro.free(token, ptr readonly captures(none)) #3

; Function Attrs: nounwind
declare void @llvm.coro.end(ptr, i1, token) #2

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.start.p0(ptr captures(none)) #4

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: readwrite)
declare void @llvm.lifetime.end.p0(ptr captures(none)) #4

; Function Attrs: nounwind memory(none)
declare ptr @llvm.coro.promise(ptr captures(none), i32, i1) #1

; Function Attrs: nomerge nounwind
declare token @llvm.coro.save(ptr) #5

define internal fastcc void @f.resume(ptr noundef nonnull align 8 dereferenceable(32) %hdl) {
entry.resume:
  %box.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %promise.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  br label %resume.entry

resume.entry:                                     ; preds = %entry.resume
  br label %resume.0

resume.0:                                         ; preds = %resume.entry
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 0, label %out [
    i8 0, label %collect
    i8 1, label %cancel
  ]

collect:                                          ; preds = %AfterCoroSuspend
  call void @revoke(ptr %box.reload.addr)
  %answer = load i32, ptr %box.reload.addr, align 4
  store i32 %answer, ptr %promise.reload.addr, align 4
  br label %CoroSave1

CoroSave1:                                        ; preds = %collect
  %ResumeFn.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 0
  store ptr null, ptr %ResumeFn.addr, align 8
  br label %CoroSuspend2

CoroSuspend2:                                     ; preds = %CoroSave1
  br label %resume.1.landing

resume.1.landing:                                 ; preds = %CoroSuspend2
  br label %AfterCoroSuspend3

AfterCoroSuspend3:                                ; preds = %resume.1.landing
  switch i8 -1, label %out [
    i8 0, label %never
    i8 1, label %cleanup
  ]

never:                                            ; preds = %AfterCoroSuspend3
  unreachable

cancel:                                           ; preds = %AfterCoroSuspend
  call void @revoke(ptr %box.reload.addr)
  br label %cleanup

cleanup:                                          ; preds = %cancel, %AfterCoroSuspend3
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void
}

define internal fastcc void @f.destroy(ptr noundef nonnull align 8 dereferenceable(32) %hdl) {
entry.destroy:
  %box.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %promise.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  br label %resume.entry

resume.entry:                                     ; preds = %entry.destroy
  %ResumeFn.addr1 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 0
  %0 = load ptr, ptr %ResumeFn.addr1, align 8
  %1 = icmp eq ptr %0, null
  br label %Switch

Switch:                                           ; preds = %resume.entry
  br label %resume.0

resume.0:                                         ; preds = %Switch
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 1, label %out [
    i8 0, label %collect
    i8 1, label %cancel
  ]

collect:                                          ; preds = %AfterCoroSuspend
  call void @revoke(ptr %box.reload.addr)
  %answer = load i32, ptr %box.reload.addr, align 4
  store i32 %answer, ptr %promise.reload.addr, align 4
  br label %CoroSave1

CoroSave1:                                        ; preds = %collect
  %ResumeFn.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 0
  store ptr null, ptr %ResumeFn.addr, align 8
  br label %CoroSuspend2

CoroSuspend2:                                     ; preds = %CoroSave1
  br label %resume.1.landing

resume.1:                                         ; No predecessors!
  br label %resume.1.landing

resume.1.landing:                                 ; preds = %resume.1, %CoroSuspend2
  %2 = phi i8 [ -1, %CoroSuspend2 ], [ 1, %resume.1 ]
  br label %AfterCoroSuspend3

AfterCoroSuspend3:                                ; preds = %resume.1.landing
  switch i8 %2, label %out [
    i8 0, label %never
    i8 1, label %cleanup
  ]

never:                                            ; preds = %AfterCoroSuspend3
  unreachable

cancel:                                           ; preds = %AfterCoroSuspend
  call void @revoke(ptr %box.reload.addr)
  br label %cleanup

cleanup:                                          ; preds = %cancel, %AfterCoroSuspend3
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void
}

define internal fastcc void @f.cleanup(ptr noundef nonnull align 8 dereferenceable(32) %hdl) {
entry.cleanup:
  %box.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %promise.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  br label %resume.entry

resume.entry:                                     ; preds = %entry.cleanup
  %ResumeFn.addr1 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 0
  %0 = load ptr, ptr %ResumeFn.addr1, align 8
  %1 = icmp eq ptr %0, null
  br label %Switch

Switch:                                           ; preds = %resume.entry
  br label %resume.0

resume.0:                                         ; preds = %Switch
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 1, label %out [
    i8 0, label %collect
    i8 1, label %cancel
  ]

collect:                                          ; preds = %AfterCoroSuspend
  call void @revoke(ptr %box.reload.addr)
  %answer = load i32, ptr %box.reload.addr, align 4
  store i32 %answer, ptr %promise.reload.addr, align 4
  br label %CoroSave1

CoroSave1:                                        ; preds = %collect
  %ResumeFn.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 0
  store ptr null, ptr %ResumeFn.addr, align 8
  br label %CoroSuspend2

CoroSuspend2:                                     ; preds = %CoroSave1
  br label %resume.1.landing

resume.1:                                         ; No predecessors!
  br label %resume.1.landing

resume.1.landing:                                 ; preds = %resume.1, %CoroSuspend2
  %2 = phi i8 [ -1, %CoroSuspend2 ], [ 1, %resume.1 ]
  br label %AfterCoroSuspend3

AfterCoroSuspend3:                                ; preds = %resume.1.landing
  switch i8 %2, label %out [
    i8 0, label %never
    i8 1, label %cleanup
  ]

never:                                            ; preds = %AfterCoroSuspend3
  unreachable

cancel:                                           ; preds = %AfterCoroSuspend
  call void @revoke(ptr %box.reload.addr)
  br label %cleanup

cleanup:                                          ; preds = %cancel, %AfterCoroSuspend3
  call void @free(ptr null)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void
}

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #1 = { nounwind memory(none) }
attributes #2 = { nounwind }
attributes #3 = { nounwind memory(argmem: read) }
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #5 = { nomerge nounwind }

; A right result for src.ll, to set beside bad.ll.

; Made: opt-16 -passes='coro-early,cgscc(coro-split),function(dse)' -S src.ll
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref proved

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%f.Frame = type { ptr, ptr, i32, i1 }

@f.resumers = private constant [3 x ptr] [ptr @f.resume, ptr @f.destroy, ptr @f.cleanup]

define ptr @f() {
entry:
  %promise = alloca i32, align 8
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr @f, ptr @f.resumers)
  %mem = call ptr @malloc(i64 24)
  %hdl = call noalias nonnull ptr @llvm.coro.begin(token %id, ptr %mem)
  %resume.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 0
  store ptr @f.resume, ptr %resume.addr, align 8
  %destroy.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 1
  store ptr @f.destroy, ptr %destroy.addr, align 8
  br label %AllocaSpillBB

AllocaSpillBB:                                    ; preds = %entry
  %promise.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  br label %PostSpill

PostSpill:                                        ; preds = %AllocaSpillBB
  store i32 1, ptr %promise.reload.addr, align 4
  call void @keep(ptr %promise.reload.addr)
  br label %CoroSave

CoroSave:                                         ; preds = %PostSpill
  %index.addr4 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  store i1 false, ptr %index.addr4, align 1
  br label %CoroSuspend

CoroSuspend:                                      ; preds = %CoroSave
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %CoroSuspend
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 -1, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:                                          ; preds = %AfterCoroSuspend
  store i32 42, ptr %promise.reload.addr, align 4
  call void @notify()
  store i32 0, ptr %promise.reload.addr, align 4
  br label %CoroSave1

CoroSave1:                                        ; preds = %resumed
  %ResumeFn.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 0
  store ptr null, ptr %ResumeFn.addr, align 8
  br label %CoroSuspend2

CoroSuspend2:                                     ; preds = %CoroSave1
  br label %resume.1.landing

resume.1.landing:                                 ; preds = %CoroSuspend2
  br label %AfterCoroSuspend3

AfterCoroSuspend3:                                ; preds = %resume.1.landing
  switch i8 -1, label %out [
    i8 0, label %cleanup
    i8 1, label %cleanup
  ]

cleanup:                                          ; preds = %AfterCoroSuspend3, %AfterCoroSuspend3, %AfterCoroSuspend
  %dead = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %dead)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  br label %AfterCoroEnd

AfterCoroEnd:                                     ; preds = %CoroEnd
  ret ptr %hdl
}

declare void @keep(ptr)

; Function Attrs: nounwind
declare void @notify() #0

declare ptr @malloc(i64)

declare void @free(ptr)

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare token @llvm.coro.id(i32, ptr readnone, ptr nocapture readonly, ptr) #1

; Function Attrs: nounwind memory(none)
declare i64 @llvm.coro.size.i64() #2

; Function Attrs: nounwind
declare ptr @llvm.coro.begin(token, ptr writeonly) #0

; Function Attrs: nounwind
declare i8 @llvm.coro.suspend(token, i1) #0

; Function Attrs: nounwind memory(argmem: read)
declare ptr @llvm.coro.free(token, ptr nocapture readonly) #3

; Function Attrs: nounwind
declare i1 @llvm.coro.end(ptr, i1) #0

; Function Attrs: nomerge nounwind
declare token @llvm.coro.save(ptr) #4

define internal fastcc void @f.resume(ptr noundef nonnull align 8 dereferenceable(24) %hdl) {
entry.resume:
  %promise.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  br label %resume.entry

resume.0:                                         ; preds = %resume.entry
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 0, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:                                          ; preds = %AfterCoroSuspend
  store i32 42, ptr %promise.reload.addr, align 4
  call void @notify()
  store i32 0, ptr %promise.reload.addr, align 4
  br label %CoroSave1

CoroSave1:                                        ; preds = %resumed
  %ResumeFn.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 0
  store ptr null, ptr %ResumeFn.addr, align 8
  br label %CoroSuspend2

CoroSuspend2:                                     ; preds = %CoroSave1
  br label %resume.1.landing

resume.1.landing:                                 ; preds = %CoroSuspend2
  br label %AfterCoroSuspend3

AfterCoroSuspend3:                                ; preds = %resume.1.landing
  switch i8 -1, label %out [
    i8 0, label %cleanup
    i8 1, label %cleanup
  ]

cleanup:                                          ; preds = %AfterCoroSuspend3, %AfterCoroSuspend3, %AfterCoroSuspend
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

resume.entry:                                     ; preds = %entry.resume
  br label %resume.0
}

define internal fastcc void @f.destroy(ptr noundef nonnull align 8 dereferenceable(24) %hdl) {
entry.destroy:
  %promise.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  br label %resume.entry

resume.0:                                         ; preds = %Switch
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 1, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:                                          ; preds = %AfterCoroSuspend
  store i32 42, ptr %promise.reload.addr, align 4
  call void @notify()
  store i32 0, ptr %promise.reload.addr, align 4
  br label %CoroSave1

CoroSave1:                                        ; preds = %resumed
  %ResumeFn.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 0
  store ptr null, ptr %ResumeFn.addr, align 8
  br label %CoroSuspend2

CoroSuspend2:                                     ; preds = %CoroSave1
  br label %resume.1.landing

resume.1:                                         ; preds = %resume.entry
  br label %resume.1.landing

resume.1.landing:                                 ; preds = %resume.1, %CoroSuspend2
  %0 = phi i8 [ -1, %CoroSuspend2 ], [ 1, %resume.1 ]
  br label %AfterCoroSuspend3

AfterCoroSuspend3:                                ; preds = %resume.1.landing
  switch i8 %0, label %out [
    i8 0, label %cleanup
    i8 1, label %cleanup
  ]

cleanup:                                          ; preds = %AfterCoroSuspend3, %AfterCoroSuspend3, %AfterCoroSuspend
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

resume.entry:                                     ; preds = %entry.destroy
  %ResumeFn.addr1 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 0
  %1 = load ptr, ptr %ResumeFn.addr1, align 8
  %2 = icmp eq ptr %1, null
  br i1 %2, label %resume.1, label %Switch

Switch:                                           ; preds = %resume.entry
  br label %resume.0
}

define internal fastcc void @f.cleanup(ptr noundef nonnull align 8 dereferenceable(24) %hdl) {
entry.cleanup:
  %promise.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  br label %resume.entry

resume.0:                                         ; preds = %Switch
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 1, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:                                          ; preds = %AfterCoroSuspend
  store i32 42, ptr %promise.reload.addr, align 4
  call void @notify()
  store i32 0, ptr %promise.reload.addr, align 4
  br label %CoroSave1

CoroSave1:                                        ; preds = %resumed
  %ResumeFn.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 0
  store ptr null, ptr %ResumeFn.addr, align 8
  br label %CoroSuspend2

CoroSuspend2:                                     ; preds = %CoroSave1
  br label %resume.1.landing

resume.1:                                         ; preds = %resume.entry
  br label %resume.1.landing

resume.1.landing:                                 ; preds = %resume.1, %CoroSuspend2
  %0 = phi i8 [ -1, %CoroSuspend2 ], [ 1, %resume.1 ]
  br label %AfterCoroSuspend3

AfterCoroSuspend3:                                ; preds = %resume.1.landing
  switch i8 %0, label %out [
    i8 0, label %cleanup
    i8 1, label %cleanup
  ]

cleanup:                                          ; preds = %AfterCoroSuspend3, %AfterCoroSuspend3, %AfterCoroSuspend
  call void @free(ptr null)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

resume.entry:                                     ; preds = %entry.cleanup
  %ResumeFn.addr1 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 0
  %1 = load ptr, ptr %ResumeFn.addr1, align 8
  %2 = icmp eq ptr %1, null
  br i1 %2, label %resume.1, label %Switch

Switch:                                           ; preds = %resume.entry
  br label %resume.0
}

attributes #0 = { nounwind }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #2 = { nounwind memory(none) }
attributes #3 = { nounwind memory(argmem: read) }
attributes #4 = { nomerge nounwind }

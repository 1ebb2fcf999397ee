; A flag written before the handle is published becomes a frame write after it. src.ll touches
; %parked after @publish only when @publish has refused the handle. SROA and SimplifyCFG turn the
; flag into a value computed from the result of @publish, and CoroSplit spills that value after the
; call, when @publish may already have run the coroutine to its end and freed the frame.

; Report: https://github.com/llvm/llvm-project/issues/56301
; Report: https://github.com/llvm/llvm-project/issues/64151
; Caveat: No version fixes this for the IR shown; clang now hides the code between coro.save and
; coro.suspend behind the llvm.coro.await.suspend intrinsics. good.ll is the same split without the
; two earlier passes; it relies on @publish not freeing the frame when it returns false.
; Made: opt-22 -passes='coro-early,function(sroa,simplifycfg),cgscc(coro-split)' -S src.ll
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%f.Frame = type { ptr, ptr, i1, i1 }

@f.resumers = private constant [3 x ptr] [ptr @f.resume, ptr @f.destroy, ptr @f.cleanup]

define ptr @f() {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr @f, ptr @f.resumers)
  %mem = call ptr @malloc(i64 24)
  %hdl = call noalias nonnull ptr @llvm.coro.begin(token %id, ptr %mem)
  %resume.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 0
  store ptr @f.resume, ptr %resume.addr, align 8
  %destroy.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 1
  store ptr @f.destroy, ptr %destroy.addr, align 8
  br label %AllocaSpillBB

AllocaSpillBB:                                    ; preds = %entry
  br label %PostSpill

PostSpill:                                        ; preds = %AllocaSpillBB
  br label %CoroSave

CoroSave:                                         ; preds = %PostSpill
  %index.addr2 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 2
  store i1 false, ptr %index.addr2, align 1
  br label %AfterCoroSave

AfterCoroSave:                                    ; preds = %CoroSave
  %taken = call i1 @publish(ptr %hdl)
  %taken.spill.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  store i1 %taken, ptr %taken.spill.addr, align 1
  %spec.select = select i1 %taken, i32 1, i32 0
  br label %CoroSuspend

CoroSuspend:                                      ; preds = %AfterCoroSave
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %CoroSuspend
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 -1, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:                                          ; preds = %AfterCoroSuspend
  %taken.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %taken.reload = load i1, ptr %taken.reload.addr, align 1
  %spec.select1 = select i1 %taken.reload, i32 1, i32 0
  call void @observe(i32 %spec.select1)
  br label %cleanup

cleanup:                                          ; preds = %resumed, %AfterCoroSuspend
  %dead = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %dead)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  br label %AfterCoroEnd

AfterCoroEnd:                                     ; preds = %CoroEnd
  ret ptr %hdl
}

declare i1 @publish(ptr)

declare ptr @malloc(i64)

declare void @free(ptr)

declare void @observe(i32)

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare token @llvm.coro.id(i32, ptr readnone, ptr readonly captures(none), ptr) #0

; Function Attrs: nounwind memory(none)
declare i64 @llvm.coro.size.i64() #1

; Function Attrs: nounwind
declare ptr @llvm.coro.begin(token, ptr writeonly) #2

; Function Attrs: nomerge nounwind
declare token @llvm.coro.save(ptr) #3

; Function Attrs: nounwind
declare i8 @llvm.coro.suspend(token, i1) #2

; Function Attrs: nounwind memory(argmem: read)
declare ptr @llvm.coro.free(token, ptr readonly captures(none)) #4

; Function Attrs: nounwind
declare void @llvm.coro.end(ptr, i1, token) #2

define internal fastcc void @f.resume(ptr noundef nonnull align 8 dereferenceable(24) %hdl) {
entry.resume:
  br label %resume.entry

resume.entry:                                     ; preds = %entry.resume
  br label %resume.0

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
  %taken.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %taken.reload = load i1, ptr %taken.reload.addr, align 1
  %spec.select1 = select i1 %taken.reload, i32 1, i32 0
  call void @observe(i32 %spec.select1)
  br label %cleanup

cleanup:                                          ; preds = %resumed, %AfterCoroSuspend
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void
}

define internal fastcc void @f.destroy(ptr noundef nonnull align 8 dereferenceable(24) %hdl) {
entry.destroy:
  br label %resume.entry

resume.entry:                                     ; preds = %entry.destroy
  br label %resume.0

resume.0:                                         ; preds = %resume.entry
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 1, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:                                          ; preds = %AfterCoroSuspend
  %taken.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %taken.reload = load i1, ptr %taken.reload.addr, align 1
  %spec.select1 = select i1 %taken.reload, i32 1, i32 0
  call void @observe(i32 %spec.select1)
  br label %cleanup

cleanup:                                          ; preds = %resumed, %AfterCoroSuspend
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void
}

define internal fastcc void @f.cleanup(ptr noundef nonnull align 8 dereferenceable(24) %hdl) {
entry.cleanup:
  br label %resume.entry

resume.entry:                                     ; preds = %entry.cleanup
  br label %resume.0

resume.0:                                         ; preds = %resume.entry
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 1, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:                                          ; preds = %AfterCoroSuspend
  %taken.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %taken.reload = load i1, ptr %taken.reload.addr, align 1
  %spec.select1 = select i1 %taken.reload, i32 1, i32 0
  call void @observe(i32 %spec.select1)
  br label %cleanup

cleanup:                                          ; preds = %resumed, %AfterCoroSuspend
  call void @free(ptr null)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void
}

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #1 = { nounwind memory(none) }
attributes #2 = { nounwind }
attributes #3 = { nomerge nounwind }
attributes #4 = { nounwind memory(argmem: read) }

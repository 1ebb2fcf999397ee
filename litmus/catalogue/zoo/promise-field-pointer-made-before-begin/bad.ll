; A pointer into the promise computed before coro.begin keeps pointing at the stack copy. CoroSplit
; moves the promise into the frame but does not rewrite a getelementptr of it that comes before
; coro.begin. The store through that pointer goes to the abandoned stack slot, and the promise field
; read after the resume still holds its old value.

; Report: https://github.com/llvm/llvm-project/issues/57861
; Caveat: The report is closed, but this shape of it is still miscompiled by LLVM 15, 16, 19 and 22.
; Made: opt-22 -passes='coro-early,cgscc(coro-split)' -S src.ll
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%f.Frame = type { ptr, ptr, [2 x i32], i1 }

@f.resumers = private constant [3 x ptr] [ptr @f.resume, ptr @f.destroy, ptr @f.cleanup]

define ptr @f(i32 %x) {
entry:
  %promise = alloca [2 x i32], align 8
  %early = getelementptr inbounds i8, ptr %promise, i64 4
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr @f, ptr @f.resumers)
  %mem = call ptr @malloc(i64 32)
  %hdl = call noalias nonnull ptr @llvm.coro.begin(token %id, ptr %mem)
  %resume.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 0
  store ptr @f.resume, ptr %resume.addr, align 8
  %destroy.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 1
  store ptr @f.destroy, ptr %destroy.addr, align 8
  %0 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %1 = load [2 x i32], ptr %promise, align 4
  store [2 x i32] %1, ptr %0, align 4
  br label %AllocaSpillBB

AllocaSpillBB:                                    ; preds = %entry
  %promise.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  br label %PostSpill

PostSpill:                                        ; preds = %AllocaSpillBB
  call void @clear(ptr %promise.reload.addr)
  store i32 %x, ptr %early, align 4
  br label %CoroSave

CoroSave:                                         ; preds = %PostSpill
  %index.addr1 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 3
  store i1 false, ptr %index.addr1, align 1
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
  %late = getelementptr inbounds [2 x i32], ptr %promise.reload.addr, i64 0, i64 1
  %v = load i32, ptr %late, align 4
  call void @observe(i32 %v)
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

declare void @clear(ptr)

declare ptr @malloc(i64)

declare void @free(ptr)

declare void @observe(i32)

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

; Function Attrs: nounwind memory(none)
declare ptr @llvm.coro.promise(ptr captures(none), i32, i1) #1

; Function Attrs: nomerge nounwind
declare token @llvm.coro.save(ptr) #4

define internal fastcc void @f.resume(ptr noundef nonnull align 8 dereferenceable(32) %hdl) {
entry.resume:
  %promise = alloca [2 x i32], align 8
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
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:                                          ; preds = %AfterCoroSuspend
  %late = getelementptr inbounds [2 x i32], ptr %promise.reload.addr, i64 0, i64 1
  %v = load i32, ptr %late, align 4
  call void @observe(i32 %v)
  br label %cleanup

cleanup:                                          ; preds = %resumed, %AfterCoroSuspend
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void
}

define internal fastcc void @f.destroy(ptr noundef nonnull align 8 dereferenceable(32) %hdl) {
entry.destroy:
  %promise = alloca [2 x i32], align 8
  %promise.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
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
  %late = getelementptr inbounds [2 x i32], ptr %promise.reload.addr, i64 0, i64 1
  %v = load i32, ptr %late, align 4
  call void @observe(i32 %v)
  br label %cleanup

cleanup:                                          ; preds = %resumed, %AfterCoroSuspend
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void
}

define internal fastcc void @f.cleanup(ptr noundef nonnull align 8 dereferenceable(32) %hdl) {
entry.cleanup:
  %promise = alloca [2 x i32], align 8
  %promise.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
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
  %late = getelementptr inbounds [2 x i32], ptr %promise.reload.addr, i64 0, i64 1
  %v = load i32, ptr %late, align 4
  call void @observe(i32 %v)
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
attributes #3 = { nounwind memory(argmem: read) }
attributes #4 = { nomerge nounwind }

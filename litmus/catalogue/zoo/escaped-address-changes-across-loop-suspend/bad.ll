; CoroSplit leaves an escaped alloca on the stack although a loop restarts its lifetime after a
; suspend. An alloca keeps one address for the whole run of the coroutine, however often its
; lifetime is restarted. No live range of %cell contains a suspend, so the pass gives the ramp and
; the resume function a stack slot each, and the address changes from one iteration to the next.

; Report: https://reviews.llvm.org/D140231
; Report: https://github.com/llvm/llvm-project/issues/51843
; Made: opt-15 -passes='coro-early,cgscc(coro-split)' -S src.ll
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref refuted
; EXPECT: undef-store refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%f.Frame = type { ptr, ptr, i1 }

@last = global ptr null
@f.resumers = private constant [3 x ptr] [ptr @f.resume, ptr @f.destroy, ptr @f.cleanup]

define ptr @f() {
entry:
  %cell = alloca i32, align 4
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr @f, ptr @f.resumers)
  %mem = call ptr @malloc(i64 24)
  %hdl = call noalias nonnull ptr @llvm.coro.begin(token %id, ptr %mem)
  %resume.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 0
  store ptr @f.resume, ptr %resume.addr, align 8
  %destroy.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 1
  store ptr @f.destroy, ptr %destroy.addr, align 8
  br label %AllocaSpillBB

AllocaSpillBB:                                    ; preds = %entry
  br label %PostSpill

PostSpill:                                        ; preds = %AllocaSpillBB
  br label %loop

loop:                                             ; preds = %AfterCoroSuspend, %PostSpill
  call void @llvm.lifetime.start.p0(i64 4, ptr %cell)
  store i32 5, ptr %cell, align 4
  %prev = load ptr, ptr @last, align 8
  store ptr %cell, ptr @last, align 8
  %same = icmp eq ptr %prev, %cell
  %flag = zext i1 %same to i32
  call void @observe(i32 %flag)
  call void @llvm.lifetime.end.p0(i64 4, ptr %cell)
  br label %CoroSave

CoroSave:                                         ; preds = %loop
  %index.addr1 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  store i1 false, ptr %index.addr1, align 1
  br label %CoroSuspend

CoroSuspend:                                      ; preds = %CoroSave
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %CoroSuspend
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 -1, label %out [
    i8 0, label %loop
    i8 1, label %cleanup
  ]

cleanup:                                          ; preds = %AfterCoroSuspend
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

declare ptr @malloc(i64)

declare void @free(ptr)

declare void @observe(i32)

; Function Attrs: argmemonly nounwind readonly
declare token @llvm.coro.id(i32, ptr readnone, ptr nocapture readonly, ptr) #0

; Function Attrs: nounwind readnone
declare i64 @llvm.coro.size.i64() #1

; Function Attrs: nounwind
declare ptr @llvm.coro.begin(token, ptr writeonly) #2

; Function Attrs: nounwind
declare i8 @llvm.coro.suspend(token, i1) #2

; Function Attrs: argmemonly nounwind readonly
declare ptr @llvm.coro.free(token, ptr nocapture readonly) #0

; Function Attrs: nounwind
declare i1 @llvm.coro.end(ptr, i1) #2

; Function Attrs: argmemonly nocallback nofree nosync nounwind willreturn
declare void @llvm.lifetime.start.p0(i64 immarg, ptr nocapture) #3

; Function Attrs: argmemonly nocallback nofree nosync nounwind willreturn
declare void @llvm.lifetime.end.p0(i64 immarg, ptr nocapture) #3

; Function Attrs: nomerge nounwind
declare token @llvm.coro.save(ptr) #4

define internal fastcc void @f.resume(ptr noalias nonnull align 8 dereferenceable(24) %hdl) {
entry.resume:
  %cell = alloca i32, align 4
  br label %resume.entry

loop:                                             ; preds = %AfterCoroSuspend
  call void @llvm.lifetime.start.p0(i64 4, ptr %cell)
  store i32 5, ptr %cell, align 4
  %prev = load ptr, ptr @last, align 8
  store ptr %cell, ptr @last, align 8
  %same = icmp eq ptr %prev, %cell
  %flag = zext i1 %same to i32
  call void @observe(i32 %flag)
  call void @llvm.lifetime.end.p0(i64 4, ptr %cell)
  br label %CoroSave

CoroSave:                                         ; preds = %loop
  %index.addr1 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  store i1 false, ptr %index.addr1, align 1
  br label %CoroSuspend

CoroSuspend:                                      ; preds = %CoroSave
  br label %resume.0.landing

resume.0:                                         ; preds = %resume.entry
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0, %CoroSuspend
  %0 = phi i8 [ -1, %CoroSuspend ], [ 0, %resume.0 ]
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 %0, label %out [
    i8 0, label %loop
    i8 1, label %cleanup
  ]

cleanup:                                          ; preds = %AfterCoroSuspend
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

resume.entry:                                     ; preds = %entry.resume
  br label %resume.0
}

define internal fastcc void @f.destroy(ptr noalias nonnull align 8 dereferenceable(24) %hdl) {
entry.destroy:
  %cell = alloca i32, align 4
  br label %resume.entry

loop:                                             ; preds = %AfterCoroSuspend
  call void @llvm.lifetime.start.p0(i64 4, ptr %cell)
  store i32 5, ptr %cell, align 4
  %prev = load ptr, ptr @last, align 8
  store ptr %cell, ptr @last, align 8
  %same = icmp eq ptr %prev, %cell
  %flag = zext i1 %same to i32
  call void @observe(i32 %flag)
  call void @llvm.lifetime.end.p0(i64 4, ptr %cell)
  br label %CoroSave

CoroSave:                                         ; preds = %loop
  %index.addr1 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  store i1 false, ptr %index.addr1, align 1
  br label %CoroSuspend

CoroSuspend:                                      ; preds = %CoroSave
  br label %resume.0.landing

resume.0:                                         ; preds = %resume.entry
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0, %CoroSuspend
  %0 = phi i8 [ -1, %CoroSuspend ], [ 1, %resume.0 ]
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 %0, label %out [
    i8 0, label %loop
    i8 1, label %cleanup
  ]

cleanup:                                          ; preds = %AfterCoroSuspend
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

resume.entry:                                     ; preds = %entry.destroy
  br label %resume.0
}

define internal fastcc void @f.cleanup(ptr noalias nonnull align 8 dereferenceable(24) %hdl) {
entry.cleanup:
  %cell = alloca i32, align 4
  br label %resume.entry

loop:                                             ; preds = %AfterCoroSuspend
  call void @llvm.lifetime.start.p0(i64 4, ptr %cell)
  store i32 5, ptr %cell, align 4
  %prev = load ptr, ptr @last, align 8
  store ptr %cell, ptr @last, align 8
  %same = icmp eq ptr %prev, %cell
  %flag = zext i1 %same to i32
  call void @observe(i32 %flag)
  call void @llvm.lifetime.end.p0(i64 4, ptr %cell)
  br label %CoroSave

CoroSave:                                         ; preds = %loop
  %index.addr1 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  store i1 false, ptr %index.addr1, align 1
  br label %CoroSuspend

CoroSuspend:                                      ; preds = %CoroSave
  br label %resume.0.landing

resume.0:                                         ; preds = %resume.entry
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0, %CoroSuspend
  %0 = phi i8 [ -1, %CoroSuspend ], [ 1, %resume.0 ]
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 %0, label %out [
    i8 0, label %loop
    i8 1, label %cleanup
  ]

cleanup:                                          ; preds = %AfterCoroSuspend
  call void @free(ptr null)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

resume.entry:                                     ; preds = %entry.cleanup
  br label %resume.0
}

attributes #0 = { argmemonly nounwind readonly }
attributes #1 = { nounwind readnone }
attributes #2 = { nounwind }
attributes #3 = { argmemonly nocallback nofree nosync nounwind willreturn }
attributes #4 = { nomerge nounwind }

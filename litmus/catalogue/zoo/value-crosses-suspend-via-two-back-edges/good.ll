; A right result for src.ll, to set beside bad.ll.

; Made: opt-19 -passes='coro-early,cgscc(coro-split)' -S src.ll
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref proved

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%f.Frame = type { ptr, ptr, i32, i1 }

@f.resumers = private constant [3 x ptr] [ptr @f.resume, ptr @f.destroy, ptr @f.cleanup]

define ptr @f() {
entry:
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
  %v = call i32 @input()
  %v.spill.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  store i32 %v, ptr %v.spill.addr, align 4
  br label %outer

outer:                                            ; preds = %outer.latch, %PostSpill
  %go = call i1 @cond()
  br i1 %go, label %report, label %cleanup

report:                                           ; preds = %outer
  %v.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %v.reload = load i32, ptr %v.reload.addr, align 4
  call void @observe(i32 %v.reload)
  br label %inner

inner:                                            ; preds = %AfterCoroSuspend, %report
  %stay = call i1 @cond()
  br i1 %stay, label %CoroSave, label %outer.latch

CoroSave:                                         ; preds = %inner
  %index.addr1 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  store i1 false, ptr %index.addr1, align 1
  br label %CoroSuspend

CoroSuspend:                                      ; preds = %CoroSave
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %CoroSuspend
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 -1, label %out [
    i8 0, label %inner
    i8 1, label %cleanup
  ]

outer.latch:                                      ; preds = %inner
  br label %outer

cleanup:                                          ; preds = %AfterCoroSuspend, %outer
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

declare i32 @input()

declare ptr @malloc(i64)

declare void @free(ptr)

declare void @observe(i32)

declare i1 @cond()

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare token @llvm.coro.id(i32, ptr readnone, ptr nocapture readonly, ptr) #0

; Function Attrs: nounwind memory(none)
declare i64 @llvm.coro.size.i64() #1

; Function Attrs: nounwind
declare ptr @llvm.coro.begin(token, ptr writeonly) #2

; Function Attrs: nounwind
declare i8 @llvm.coro.suspend(token, i1) #2

; Function Attrs: nounwind memory(argmem: read)
declare ptr @llvm.coro.free(token, ptr nocapture readonly) #3

; Function Attrs: nounwind
declare i1 @llvm.coro.end(ptr, i1, token) #2

; Function Attrs: nomerge nounwind
declare token @llvm.coro.save(ptr) #4

define internal fastcc void @f.resume(ptr noundef nonnull align 8 dereferenceable(24) %hdl) {
entry.resume:
  br label %resume.entry

outer:                                            ; preds = %outer.latch
  %go = call i1 @cond()
  br i1 %go, label %report, label %cleanup

report:                                           ; preds = %outer
  %v.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %v.reload = load i32, ptr %v.reload.addr, align 4
  call void @observe(i32 %v.reload)
  br label %inner

inner:                                            ; preds = %AfterCoroSuspend, %report
  %stay = call i1 @cond()
  br i1 %stay, label %CoroSave, label %outer.latch

CoroSave:                                         ; preds = %inner
  %index.addr1 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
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
    i8 0, label %inner
    i8 1, label %cleanup
  ]

outer.latch:                                      ; preds = %inner
  br label %outer

cleanup:                                          ; preds = %AfterCoroSuspend, %outer
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

resume.entry:                                     ; preds = %entry.resume
  br label %resume.0
}

define internal fastcc void @f.destroy(ptr noundef nonnull align 8 dereferenceable(24) %hdl) {
entry.destroy:
  br label %resume.entry

outer:                                            ; preds = %outer.latch
  %go = call i1 @cond()
  br i1 %go, label %report, label %cleanup

report:                                           ; preds = %outer
  %v.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %v.reload = load i32, ptr %v.reload.addr, align 4
  call void @observe(i32 %v.reload)
  br label %inner

inner:                                            ; preds = %AfterCoroSuspend, %report
  %stay = call i1 @cond()
  br i1 %stay, label %CoroSave, label %outer.latch

CoroSave:                                         ; preds = %inner
  %index.addr1 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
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
    i8 0, label %inner
    i8 1, label %cleanup
  ]

outer.latch:                                      ; preds = %inner
  br label %outer

cleanup:                                          ; preds = %AfterCoroSuspend, %outer
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

resume.entry:                                     ; preds = %entry.destroy
  br label %resume.0
}

define internal fastcc void @f.cleanup(ptr noundef nonnull align 8 dereferenceable(24) %hdl) {
entry.cleanup:
  br label %resume.entry

outer:                                            ; preds = %outer.latch
  %go = call i1 @cond()
  br i1 %go, label %report, label %cleanup

report:                                           ; preds = %outer
  %v.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %v.reload = load i32, ptr %v.reload.addr, align 4
  call void @observe(i32 %v.reload)
  br label %inner

inner:                                            ; preds = %AfterCoroSuspend, %report
  %stay = call i1 @cond()
  br i1 %stay, label %CoroSave, label %outer.latch

CoroSave:                                         ; preds = %inner
  %index.addr1 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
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
    i8 0, label %inner
    i8 1, label %cleanup
  ]

outer.latch:                                      ; preds = %inner
  br label %outer

cleanup:                                          ; preds = %AfterCoroSuspend, %outer
  call void @free(ptr null)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

resume.entry:                                     ; preds = %entry.cleanup
  br label %resume.0
}

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #1 = { nounwind memory(none) }
attributes #2 = { nounwind }
attributes #3 = { nounwind memory(argmem: read) }
attributes #4 = { nomerge nounwind }

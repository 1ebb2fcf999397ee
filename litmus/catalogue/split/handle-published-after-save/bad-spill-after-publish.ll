; %b is spilled after @publish, which may already have run the rest of the coroutine.
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref refuted
; EXPECT: ../../models/no-reentry.toml proved

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%f.Frame = type { ptr, ptr, i32, i32, i1 }

@f.resumers = private constant [3 x ptr] [ptr @f.resume, ptr @f.destroy, ptr @f.cleanup]

define ptr @f() {
entry:
  %mem = call ptr @malloc(i64 32)
  %resume.addr = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 0
  store ptr @f.resume, ptr %resume.addr, align 8
  %destroy.addr = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 1
  store ptr @f.destroy, ptr %destroy.addr, align 8
  %a = call i32 @make()
  %a.spill.addr = getelementptr inbounds %f.Frame, ptr %mem, i32 0, i32 2
  store i32 %a, ptr %a.spill.addr, align 4
  %index.addr4 = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 4
  store i1 false, ptr %index.addr4, align 1
  ret ptr %mem
}

declare i32 @make()

declare void @use(i32)

declare void @publish(ptr)

declare ptr @malloc(i64)

declare void @free(ptr)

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

define internal fastcc void @f.resume(ptr noundef nonnull align 8 dereferenceable(32) %hdl) {
entry.resume:
  br label %resume.entry

resume.entry:                                     ; preds = %entry.resume
  %index.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 4
  %index = load i1, ptr %index.addr, align 1
  switch i1 %index, label %unreachable [
    i1 false, label %resume.0
    i1 true, label %resume.1
  ]

resume.0:                                         ; preds = %resume.entry
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 0, label %out [
    i8 0, label %second
    i8 1, label %cleanup
  ]

second:                                           ; preds = %AfterCoroSuspend
  %b = call i32 @make()
  %b.spill.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  br label %CoroSave1

CoroSave1:                                        ; preds = %second
  %index.addr5 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 4
  store i1 true, ptr %index.addr5, align 1
  br label %AfterCoroSave

AfterCoroSave:                                    ; preds = %CoroSave1
  call void @publish(ptr %hdl)
  store i32 %b, ptr %b.spill.addr, align 4
  br label %CoroSuspend2

CoroSuspend2:                                     ; preds = %AfterCoroSave
  br label %resume.1.landing

resume.1:                                         ; preds = %resume.entry
  br label %resume.1.landing

resume.1.landing:                                 ; preds = %resume.1, %CoroSuspend2
  %0 = phi i8 [ -1, %CoroSuspend2 ], [ 0, %resume.1 ]
  br label %AfterCoroSuspend3

AfterCoroSuspend3:                                ; preds = %resume.1.landing
  switch i8 %0, label %out [
    i8 0, label %report
    i8 1, label %cleanup
  ]

report:                                           ; preds = %AfterCoroSuspend3
  %b.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %b.reload = load i32, ptr %b.reload.addr, align 4
  %a.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %a.reload = load i32, ptr %a.reload.addr, align 4
  call void @use(i32 %a.reload)
  call void @use(i32 %b.reload)
  br label %cleanup

cleanup:                                          ; preds = %report, %AfterCoroSuspend3, %AfterCoroSuspend
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

unreachable:                                      ; preds = %resume.entry
  unreachable
}

define internal fastcc void @f.destroy(ptr noundef nonnull align 8 dereferenceable(32) %hdl) {
entry.destroy:
  br label %resume.entry

resume.entry:                                     ; preds = %entry.destroy
  %index.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 4
  %index = load i1, ptr %index.addr, align 1
  switch i1 %index, label %unreachable [
    i1 false, label %resume.0
    i1 true, label %resume.1
  ]

resume.0:                                         ; preds = %resume.entry
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 1, label %out [
    i8 0, label %second
    i8 1, label %cleanup
  ]

second:                                           ; preds = %AfterCoroSuspend
  %b = call i32 @make()
  %b.spill.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  br label %CoroSave1

CoroSave1:                                        ; preds = %second
  %index.addr5 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 4
  store i1 true, ptr %index.addr5, align 1
  br label %AfterCoroSave

AfterCoroSave:                                    ; preds = %CoroSave1
  call void @publish(ptr %hdl)
  store i32 %b, ptr %b.spill.addr, align 4
  br label %CoroSuspend2

CoroSuspend2:                                     ; preds = %AfterCoroSave
  br label %resume.1.landing

resume.1:                                         ; preds = %resume.entry
  br label %resume.1.landing

resume.1.landing:                                 ; preds = %resume.1, %CoroSuspend2
  %0 = phi i8 [ -1, %CoroSuspend2 ], [ 1, %resume.1 ]
  br label %AfterCoroSuspend3

AfterCoroSuspend3:                                ; preds = %resume.1.landing
  switch i8 %0, label %out [
    i8 0, label %report
    i8 1, label %cleanup
  ]

report:                                           ; preds = %AfterCoroSuspend3
  %b.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %b.reload = load i32, ptr %b.reload.addr, align 4
  %a.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %a.reload = load i32, ptr %a.reload.addr, align 4
  call void @use(i32 %a.reload)
  call void @use(i32 %b.reload)
  br label %cleanup

cleanup:                                          ; preds = %report, %AfterCoroSuspend3, %AfterCoroSuspend
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

unreachable:                                      ; preds = %resume.entry
  unreachable
}

define internal fastcc void @f.cleanup(ptr noundef nonnull align 8 dereferenceable(32) %hdl) {
entry.cleanup:
  br label %resume.entry

resume.entry:                                     ; preds = %entry.cleanup
  %index.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 4
  %index = load i1, ptr %index.addr, align 1
  switch i1 %index, label %unreachable [
    i1 false, label %resume.0
    i1 true, label %resume.1
  ]

resume.0:                                         ; preds = %resume.entry
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 1, label %out [
    i8 0, label %second
    i8 1, label %cleanup
  ]

second:                                           ; preds = %AfterCoroSuspend
  %b = call i32 @make()
  %b.spill.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  br label %CoroSave1

CoroSave1:                                        ; preds = %second
  %index.addr5 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 4
  store i1 true, ptr %index.addr5, align 1
  br label %AfterCoroSave

AfterCoroSave:                                    ; preds = %CoroSave1
  call void @publish(ptr %hdl)
  store i32 %b, ptr %b.spill.addr, align 4
  br label %CoroSuspend2

CoroSuspend2:                                     ; preds = %AfterCoroSave
  br label %resume.1.landing

resume.1:                                         ; preds = %resume.entry
  br label %resume.1.landing

resume.1.landing:                                 ; preds = %resume.1, %CoroSuspend2
  %0 = phi i8 [ -1, %CoroSuspend2 ], [ 1, %resume.1 ]
  br label %AfterCoroSuspend3

AfterCoroSuspend3:                                ; preds = %resume.1.landing
  switch i8 %0, label %out [
    i8 0, label %report
    i8 1, label %cleanup
  ]

report:                                           ; preds = %AfterCoroSuspend3
  %b.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %b.reload = load i32, ptr %b.reload.addr, align 4
  %a.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %a.reload = load i32, ptr %a.reload.addr, align 4
  call void @use(i32 %a.reload)
  call void @use(i32 %b.reload)
  br label %cleanup

cleanup:                                          ; preds = %report, %AfterCoroSuspend3, %AfterCoroSuspend
  call void @free(ptr null)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

unreachable:                                      ; preds = %resume.entry
  unreachable
}

attributes #0 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #1 = { nounwind memory(none) }
attributes #2 = { nounwind }
attributes #3 = { nomerge nounwind }
attributes #4 = { nounwind memory(argmem: read) }

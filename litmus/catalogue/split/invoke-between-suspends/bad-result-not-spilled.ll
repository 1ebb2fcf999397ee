; The result of the invoke is reloaded but never spilled.
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%f.Frame = type { ptr, ptr, i32, i32, i32, i1 }

@f.resumers = private constant [3 x ptr] [ptr @f.resume, ptr @f.destroy, ptr @f.cleanup]

define ptr @f(i32 noundef %n) personality ptr @__gxx_personality_v0 {
entry:
  %mem = call ptr @malloc(i64 32)
  %resume.addr = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 0
  store ptr @f.resume, ptr %resume.addr, align 8
  %destroy.addr = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 1
  store ptr @f.destroy, ptr %destroy.addr, align 8
  %n.spill.addr = getelementptr inbounds %f.Frame, ptr %mem, i32 0, i32 2
  store i32 %n, ptr %n.spill.addr, align 4
  %fallback = call i32 @make()
  %fallback.spill.addr = getelementptr inbounds %f.Frame, ptr %mem, i32 0, i32 3
  store i32 %fallback, ptr %fallback.spill.addr, align 4
  %index.addr4 = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 5
  store i1 false, ptr %index.addr4, align 1
  ret ptr %mem
}

declare i32 @make()

declare void @use(i32)

declare i32 @attempt(i32)

declare void @caught(ptr)

declare i32 @__gxx_personality_v0(...)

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

; Function Attrs: nomerge nounwind
declare token @llvm.coro.save(ptr) #4

define internal fastcc void @f.resume(ptr noundef nonnull align 8 dereferenceable(32) %hdl) personality ptr @__gxx_personality_v0 {
entry.resume:
  br label %resume.entry

resume.entry:                                     ; preds = %entry.resume
  %index.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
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
    i8 0, label %try
    i8 1, label %cleanup
  ]

try:                                              ; preds = %AfterCoroSuspend
  %n.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %n.reload = load i32, ptr %n.reload.addr, align 4
  %result = invoke i32 @attempt(i32 %n.reload)
          to label %CoroSave1.split unwind label %handler

CoroSave1.split:                                  ; preds = %try
  br label %CoroSave1

CoroSave1:                                        ; preds = %CoroSave1.split
  %index.addr5 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
  store i1 true, ptr %index.addr5, align 1
  br label %CoroSuspend2

CoroSuspend2:                                     ; preds = %CoroSave1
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
  %result.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 4
  %result.reload = load i32, ptr %result.reload.addr, align 4
  call void @use(i32 %result.reload)
  br label %cleanup

handler:                                          ; preds = %try
  %pad = landingpad { ptr, i32 }
          catch ptr null
  %fallback.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %fallback.reload = load i32, ptr %fallback.reload.addr, align 4
  %exception = extractvalue { ptr, i32 } %pad, 0
  call void @caught(ptr %exception)
  call void @use(i32 %fallback.reload)
  br label %cleanup

cleanup:                                          ; preds = %handler, %report, %AfterCoroSuspend3, %AfterCoroSuspend
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

unreachable:                                      ; preds = %resume.entry
  unreachable
}

define internal fastcc void @f.destroy(ptr noundef nonnull align 8 dereferenceable(32) %hdl) personality ptr @__gxx_personality_v0 {
entry.destroy:
  br label %resume.entry

resume.entry:                                     ; preds = %entry.destroy
  %index.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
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
    i8 0, label %try
    i8 1, label %cleanup
  ]

try:                                              ; preds = %AfterCoroSuspend
  %n.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %n.reload = load i32, ptr %n.reload.addr, align 4
  %result = invoke i32 @attempt(i32 %n.reload)
          to label %CoroSave1.split unwind label %handler

CoroSave1.split:                                  ; preds = %try
  br label %CoroSave1

CoroSave1:                                        ; preds = %CoroSave1.split
  %index.addr5 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
  store i1 true, ptr %index.addr5, align 1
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
    i8 0, label %report
    i8 1, label %cleanup
  ]

report:                                           ; preds = %AfterCoroSuspend3
  %result.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 4
  %result.reload = load i32, ptr %result.reload.addr, align 4
  call void @use(i32 %result.reload)
  br label %cleanup

handler:                                          ; preds = %try
  %pad = landingpad { ptr, i32 }
          catch ptr null
  %fallback.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %fallback.reload = load i32, ptr %fallback.reload.addr, align 4
  %exception = extractvalue { ptr, i32 } %pad, 0
  call void @caught(ptr %exception)
  call void @use(i32 %fallback.reload)
  br label %cleanup

cleanup:                                          ; preds = %handler, %report, %AfterCoroSuspend3, %AfterCoroSuspend
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

unreachable:                                      ; preds = %resume.entry
  unreachable
}

define internal fastcc void @f.cleanup(ptr noundef nonnull align 8 dereferenceable(32) %hdl) personality ptr @__gxx_personality_v0 {
entry.cleanup:
  br label %resume.entry

resume.entry:                                     ; preds = %entry.cleanup
  %index.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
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
    i8 0, label %try
    i8 1, label %cleanup
  ]

try:                                              ; preds = %AfterCoroSuspend
  %n.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %n.reload = load i32, ptr %n.reload.addr, align 4
  %result = invoke i32 @attempt(i32 %n.reload)
          to label %CoroSave1.split unwind label %handler

CoroSave1.split:                                  ; preds = %try
  br label %CoroSave1

CoroSave1:                                        ; preds = %CoroSave1.split
  %index.addr5 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
  store i1 true, ptr %index.addr5, align 1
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
    i8 0, label %report
    i8 1, label %cleanup
  ]

report:                                           ; preds = %AfterCoroSuspend3
  %result.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 4
  %result.reload = load i32, ptr %result.reload.addr, align 4
  call void @use(i32 %result.reload)
  br label %cleanup

handler:                                          ; preds = %try
  %pad = landingpad { ptr, i32 }
          catch ptr null
  %fallback.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %fallback.reload = load i32, ptr %fallback.reload.addr, align 4
  %exception = extractvalue { ptr, i32 } %pad, 0
  call void @caught(ptr %exception)
  call void @use(i32 %fallback.reload)
  br label %cleanup

cleanup:                                          ; preds = %handler, %report, %AfterCoroSuspend3, %AfterCoroSuspend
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
attributes #3 = { nounwind memory(argmem: read) }
attributes #4 = { nomerge nounwind }

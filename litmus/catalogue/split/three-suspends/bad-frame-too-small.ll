; The size of the frame leaves out the index, which is then stored past its end.
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%f.Frame = type { ptr, ptr, i32, i32, i32, i2 }

@f.resumers = private constant [3 x ptr] [ptr @f.resume, ptr @f.destroy, ptr @f.cleanup]

define ptr @f() {
entry:
  %mem = call ptr @malloc(i64 28)
  %resume.addr = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 0
  store ptr @f.resume, ptr %resume.addr, align 8
  %destroy.addr = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 1
  store ptr @f.destroy, ptr %destroy.addr, align 8
  %a = call i32 @acquire()
  %a.spill.addr = getelementptr inbounds %f.Frame, ptr %mem, i32 0, i32 2
  store i32 %a, ptr %a.spill.addr, align 4
  %index.addr13 = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 5
  store i2 0, ptr %index.addr13, align 1
  ret ptr %mem
}

declare void @use(i32)

declare i32 @acquire()

declare void @release(i32)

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

define internal fastcc void @f.resume(ptr noundef nonnull align 8 dereferenceable(28) %hdl) {
entry.resume:
  br label %resume.entry

resume.entry:                                     ; preds = %entry.resume
  %index.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
  %index = load i2, ptr %index.addr, align 1
  switch i2 %index, label %unreachable [
    i2 0, label %resume.0
    i2 1, label %resume.1
    i2 -2, label %resume.2
  ]

resume.0:                                         ; preds = %resume.entry
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 0, label %out [
    i8 0, label %second
    i8 1, label %drop.a
  ]

second:                                           ; preds = %AfterCoroSuspend
  %b = call i32 @acquire()
  %b.spill.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  store i32 %b, ptr %b.spill.addr, align 4
  br label %CoroSave1

CoroSave1:                                        ; preds = %second
  %index.addr14 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
  store i2 1, ptr %index.addr14, align 1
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
    i8 0, label %third
    i8 1, label %drop.b
  ]

third:                                            ; preds = %AfterCoroSuspend3
  %c = call i32 @acquire()
  %c.spill.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 4
  store i32 %c, ptr %c.spill.addr, align 4
  br label %CoroSave4

CoroSave4:                                        ; preds = %third
  %index.addr15 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
  store i2 -2, ptr %index.addr15, align 1
  br label %CoroSuspend5

CoroSuspend5:                                     ; preds = %CoroSave4
  br label %resume.2.landing

resume.2:                                         ; preds = %resume.entry
  br label %resume.2.landing

resume.2.landing:                                 ; preds = %resume.2, %CoroSuspend5
  %1 = phi i8 [ -1, %CoroSuspend5 ], [ 0, %resume.2 ]
  br label %AfterCoroSuspend6

AfterCoroSuspend6:                                ; preds = %resume.2.landing
  switch i8 %1, label %out [
    i8 0, label %work
    i8 1, label %drop.c
  ]

work:                                             ; preds = %AfterCoroSuspend6
  %c.reload.addr11 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 4
  %c.reload12 = load i32, ptr %c.reload.addr11, align 4
  %b.reload.addr9 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %b.reload10 = load i32, ptr %b.reload.addr9, align 4
  %a.reload.addr7 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %a.reload8 = load i32, ptr %a.reload.addr7, align 4
  %ab = add i32 %a.reload8, %b.reload10
  %abc = add i32 %ab, %c.reload12
  call void @use(i32 %abc)
  br label %drop.c

drop.c:                                           ; preds = %work, %AfterCoroSuspend6
  %c.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 4
  %c.reload = load i32, ptr %c.reload.addr, align 4
  call void @release(i32 %c.reload)
  br label %drop.b

drop.b:                                           ; preds = %drop.c, %AfterCoroSuspend3
  %b.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %b.reload = load i32, ptr %b.reload.addr, align 4
  call void @release(i32 %b.reload)
  br label %drop.a

drop.a:                                           ; preds = %drop.b, %AfterCoroSuspend
  %a.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %a.reload = load i32, ptr %a.reload.addr, align 4
  call void @release(i32 %a.reload)
  br label %cleanup

cleanup:                                          ; preds = %drop.a
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend6, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

unreachable:                                      ; preds = %resume.entry
  unreachable
}

define internal fastcc void @f.destroy(ptr noundef nonnull align 8 dereferenceable(28) %hdl) {
entry.destroy:
  br label %resume.entry

resume.entry:                                     ; preds = %entry.destroy
  %index.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
  %index = load i2, ptr %index.addr, align 1
  switch i2 %index, label %unreachable [
    i2 0, label %resume.0
    i2 1, label %resume.1
    i2 -2, label %resume.2
  ]

resume.0:                                         ; preds = %resume.entry
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 1, label %out [
    i8 0, label %second
    i8 1, label %drop.a
  ]

second:                                           ; preds = %AfterCoroSuspend
  %b = call i32 @acquire()
  %b.spill.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  store i32 %b, ptr %b.spill.addr, align 4
  br label %CoroSave1

CoroSave1:                                        ; preds = %second
  %index.addr14 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
  store i2 1, ptr %index.addr14, align 1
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
    i8 0, label %third
    i8 1, label %drop.b
  ]

third:                                            ; preds = %AfterCoroSuspend3
  %c = call i32 @acquire()
  %c.spill.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 4
  store i32 %c, ptr %c.spill.addr, align 4
  br label %CoroSave4

CoroSave4:                                        ; preds = %third
  %index.addr15 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
  store i2 -2, ptr %index.addr15, align 1
  br label %CoroSuspend5

CoroSuspend5:                                     ; preds = %CoroSave4
  br label %resume.2.landing

resume.2:                                         ; preds = %resume.entry
  br label %resume.2.landing

resume.2.landing:                                 ; preds = %resume.2, %CoroSuspend5
  %1 = phi i8 [ -1, %CoroSuspend5 ], [ 1, %resume.2 ]
  br label %AfterCoroSuspend6

AfterCoroSuspend6:                                ; preds = %resume.2.landing
  switch i8 %1, label %out [
    i8 0, label %work
    i8 1, label %drop.c
  ]

work:                                             ; preds = %AfterCoroSuspend6
  %c.reload.addr11 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 4
  %c.reload12 = load i32, ptr %c.reload.addr11, align 4
  %b.reload.addr9 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %b.reload10 = load i32, ptr %b.reload.addr9, align 4
  %a.reload.addr7 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %a.reload8 = load i32, ptr %a.reload.addr7, align 4
  %ab = add i32 %a.reload8, %b.reload10
  %abc = add i32 %ab, %c.reload12
  call void @use(i32 %abc)
  br label %drop.c

drop.c:                                           ; preds = %work, %AfterCoroSuspend6
  %c.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 4
  %c.reload = load i32, ptr %c.reload.addr, align 4
  call void @release(i32 %c.reload)
  br label %drop.b

drop.b:                                           ; preds = %drop.c, %AfterCoroSuspend3
  %b.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %b.reload = load i32, ptr %b.reload.addr, align 4
  call void @release(i32 %b.reload)
  br label %drop.a

drop.a:                                           ; preds = %drop.b, %AfterCoroSuspend
  %a.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %a.reload = load i32, ptr %a.reload.addr, align 4
  call void @release(i32 %a.reload)
  br label %cleanup

cleanup:                                          ; preds = %drop.a
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend6, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

unreachable:                                      ; preds = %resume.entry
  unreachable
}

define internal fastcc void @f.cleanup(ptr noundef nonnull align 8 dereferenceable(28) %hdl) {
entry.cleanup:
  br label %resume.entry

resume.entry:                                     ; preds = %entry.cleanup
  %index.addr = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
  %index = load i2, ptr %index.addr, align 1
  switch i2 %index, label %unreachable [
    i2 0, label %resume.0
    i2 1, label %resume.1
    i2 -2, label %resume.2
  ]

resume.0:                                         ; preds = %resume.entry
  br label %resume.0.landing

resume.0.landing:                                 ; preds = %resume.0
  br label %AfterCoroSuspend

AfterCoroSuspend:                                 ; preds = %resume.0.landing
  switch i8 1, label %out [
    i8 0, label %second
    i8 1, label %drop.a
  ]

second:                                           ; preds = %AfterCoroSuspend
  %b = call i32 @acquire()
  %b.spill.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  store i32 %b, ptr %b.spill.addr, align 4
  br label %CoroSave1

CoroSave1:                                        ; preds = %second
  %index.addr14 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
  store i2 1, ptr %index.addr14, align 1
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
    i8 0, label %third
    i8 1, label %drop.b
  ]

third:                                            ; preds = %AfterCoroSuspend3
  %c = call i32 @acquire()
  %c.spill.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 4
  store i32 %c, ptr %c.spill.addr, align 4
  br label %CoroSave4

CoroSave4:                                        ; preds = %third
  %index.addr15 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 5
  store i2 -2, ptr %index.addr15, align 1
  br label %CoroSuspend5

CoroSuspend5:                                     ; preds = %CoroSave4
  br label %resume.2.landing

resume.2:                                         ; preds = %resume.entry
  br label %resume.2.landing

resume.2.landing:                                 ; preds = %resume.2, %CoroSuspend5
  %1 = phi i8 [ -1, %CoroSuspend5 ], [ 1, %resume.2 ]
  br label %AfterCoroSuspend6

AfterCoroSuspend6:                                ; preds = %resume.2.landing
  switch i8 %1, label %out [
    i8 0, label %work
    i8 1, label %drop.c
  ]

work:                                             ; preds = %AfterCoroSuspend6
  %c.reload.addr11 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 4
  %c.reload12 = load i32, ptr %c.reload.addr11, align 4
  %b.reload.addr9 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %b.reload10 = load i32, ptr %b.reload.addr9, align 4
  %a.reload.addr7 = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %a.reload8 = load i32, ptr %a.reload.addr7, align 4
  %ab = add i32 %a.reload8, %b.reload10
  %abc = add i32 %ab, %c.reload12
  call void @use(i32 %abc)
  br label %drop.c

drop.c:                                           ; preds = %work, %AfterCoroSuspend6
  %c.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 4
  %c.reload = load i32, ptr %c.reload.addr, align 4
  call void @release(i32 %c.reload)
  br label %drop.b

drop.b:                                           ; preds = %drop.c, %AfterCoroSuspend3
  %b.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %b.reload = load i32, ptr %b.reload.addr, align 4
  call void @release(i32 %b.reload)
  br label %drop.a

drop.a:                                           ; preds = %drop.b, %AfterCoroSuspend
  %a.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
  %a.reload = load i32, ptr %a.reload.addr, align 4
  call void @release(i32 %a.reload)
  br label %cleanup

cleanup:                                          ; preds = %drop.a
  call void @free(ptr null)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend6, %AfterCoroSuspend3, %AfterCoroSuspend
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

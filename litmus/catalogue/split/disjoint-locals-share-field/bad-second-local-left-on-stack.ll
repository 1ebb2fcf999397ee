; %large stays on the stack of each clone, although it has escaped and is alive at the second suspend.
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

%f.Frame = type { ptr, ptr, [2 x i64], i64, i1 }

@f.resumers = private constant [3 x ptr] [ptr @f.resume, ptr @f.destroy, ptr @f.cleanup]

define ptr @f() {
entry:
  %outer = alloca i64, align 8
  %small = alloca i64, align 8
  %large = alloca [2 x i64], align 8
  %mem = call ptr @malloc(i64 48)
  %resume.addr = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 0
  store ptr @f.resume, ptr %resume.addr, align 8
  %destroy.addr = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 1
  store ptr @f.destroy, ptr %destroy.addr, align 8
  %outer.reload.addr = getelementptr inbounds %f.Frame, ptr %mem, i32 0, i32 3
  %small.reload.addr = getelementptr inbounds %f.Frame, ptr %mem, i32 0, i32 2
  store i64 1, ptr %outer.reload.addr, align 8
  call void @lend(ptr %outer.reload.addr, i64 8)
  store i64 20, ptr %small.reload.addr, align 8
  call void @lend(ptr %small.reload.addr, i64 8)
  %index.addr4 = getelementptr inbounds nuw %f.Frame, ptr %mem, i32 0, i32 4
  store i1 false, ptr %index.addr4, align 1
  ret ptr %mem
}

declare void @use64(i64)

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

; Function Attrs: nomerge nounwind
declare token @llvm.coro.save(ptr) #5

define internal fastcc void @f.resume(ptr noundef nonnull align 8 dereferenceable(48) %hdl) {
entry.resume:
  %large = alloca [2 x i64], align 8
  %outer.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %small.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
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
    i8 1, label %drop.small
  ]

second:                                           ; preds = %AfterCoroSuspend
  call void @revoke(ptr %small.reload.addr)
  store i64 300, ptr %large, align 8
  %upper = getelementptr inbounds i8, ptr %large, i64 8
  store i64 4000, ptr %upper, align 8
  call void @lend(ptr %large, i64 16)
  br label %CoroSave1

CoroSave1:                                        ; preds = %second
  %index.addr5 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 4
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
    i8 0, label %work
    i8 1, label %drop.large
  ]

work:                                             ; preds = %AfterCoroSuspend3
  %x = load i64, ptr %outer.reload.addr, align 8
  call void @use64(i64 %x)
  br label %drop.large

drop.small:                                       ; preds = %AfterCoroSuspend
  call void @revoke(ptr %small.reload.addr)
  br label %drop.outer

drop.large:                                       ; preds = %work, %AfterCoroSuspend3
  call void @revoke(ptr %large)
  br label %drop.outer

drop.outer:                                       ; preds = %drop.large, %drop.small
  call void @revoke(ptr %outer.reload.addr)
  br label %cleanup

cleanup:                                          ; preds = %drop.outer
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

unreachable:                                      ; preds = %resume.entry
  unreachable
}

define internal fastcc void @f.destroy(ptr noundef nonnull align 8 dereferenceable(48) %hdl) {
entry.destroy:
  %large = alloca [2 x i64], align 8
  %outer.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %small.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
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
    i8 1, label %drop.small
  ]

second:                                           ; preds = %AfterCoroSuspend
  call void @revoke(ptr %small.reload.addr)
  store i64 300, ptr %large, align 8
  %upper = getelementptr inbounds i8, ptr %large, i64 8
  store i64 4000, ptr %upper, align 8
  call void @lend(ptr %large, i64 16)
  br label %CoroSave1

CoroSave1:                                        ; preds = %second
  %index.addr5 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 4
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
    i8 0, label %work
    i8 1, label %drop.large
  ]

work:                                             ; preds = %AfterCoroSuspend3
  %x = load i64, ptr %outer.reload.addr, align 8
  call void @use64(i64 %x)
  br label %drop.large

drop.small:                                       ; preds = %AfterCoroSuspend
  call void @revoke(ptr %small.reload.addr)
  br label %drop.outer

drop.large:                                       ; preds = %work, %AfterCoroSuspend3
  call void @revoke(ptr %large)
  br label %drop.outer

drop.outer:                                       ; preds = %drop.large, %drop.small
  call void @revoke(ptr %outer.reload.addr)
  br label %cleanup

cleanup:                                          ; preds = %drop.outer
  call void @free(ptr %hdl)
  br label %out

out:                                              ; preds = %cleanup, %AfterCoroSuspend3, %AfterCoroSuspend
  br label %CoroEnd

CoroEnd:                                          ; preds = %out
  ret void

unreachable:                                      ; preds = %resume.entry
  unreachable
}

define internal fastcc void @f.cleanup(ptr noundef nonnull align 8 dereferenceable(48) %hdl) {
entry.cleanup:
  %large = alloca [2 x i64], align 8
  %outer.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 3
  %small.reload.addr = getelementptr inbounds %f.Frame, ptr %hdl, i32 0, i32 2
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
    i8 1, label %drop.small
  ]

second:                                           ; preds = %AfterCoroSuspend
  call void @revoke(ptr %small.reload.addr)
  store i64 300, ptr %large, align 8
  %upper = getelementptr inbounds i8, ptr %large, i64 8
  store i64 4000, ptr %upper, align 8
  call void @lend(ptr %large, i64 16)
  br label %CoroSave1

CoroSave1:                                        ; preds = %second
  %index.addr5 = getelementptr inbounds nuw %f.Frame, ptr %hdl, i32 0, i32 4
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
    i8 0, label %work
    i8 1, label %drop.large
  ]

work:                                             ; preds = %AfterCoroSuspend3
  %x = load i64, ptr %outer.reload.addr, align 8
  call void @use64(i64 %x)
  br label %drop.large

drop.small:                                       ; preds = %AfterCoroSuspend
  call void @revoke(ptr %small.reload.addr)
  br label %drop.outer

drop.large:                                       ; preds = %work, %AfterCoroSuspend3
  call void @revoke(ptr %large)
  br label %drop.outer

drop.outer:                                       ; preds = %drop.large, %drop.small
  call void @revoke(ptr %outer.reload.addr)
  br label %cleanup

cleanup:                                          ; preds = %drop.outer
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
attributes #4 = { nocallback nofree nosync nounwind willreturn memory(argmem: readwrite) }
attributes #5 = { nomerge nounwind }

; SimplifyCFG hoists the coro.save of a final and of a non-final suspend into one call. A coro.save
; records which suspend point the coroutine is at, and for a final suspend that it is done. After
; hoisting, one save feeds both a final and a non-final suspend, so the state of the coroutine
; between the save and the suspend is no longer determined.

; Report: https://reviews.llvm.org/D129230
; Report: https://reviews.llvm.org/D129530
; Made: opt-14 -opaque-pointers -passes='simplifycfg<hoist-common-insts>' -S src.ll
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define ptr @f(i1 %finish) #0 {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %save.l = call token @llvm.coro.save(ptr %hdl)
  br i1 %finish, label %last, label %middle

middle:                                           ; preds = %entry
  call void @observe(i32 1)
  %m = call i8 @llvm.coro.suspend(token %save.l, i1 false)
  switch i8 %m, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:                                          ; preds = %middle
  call void @observe(i32 2)
  br label %cleanup

last:                                             ; preds = %entry
  call void @observe(i32 3)
  %l = call i8 @llvm.coro.suspend(token %save.l, i1 true)
  %cond = icmp eq i8 %l, 1
  br i1 %cond, label %cleanup, label %out

cleanup:                                          ; preds = %last, %resumed, %middle
  %dead = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %dead)
  br label %out

out:                                              ; preds = %last, %cleanup, %middle
  %0 = call i1 @llvm.coro.end(ptr %hdl, i1 false)
  ret ptr %hdl
}

declare ptr @malloc(i64)

declare void @free(ptr)

declare void @observe(i32)

; Function Attrs: argmemonly nounwind readonly
declare token @llvm.coro.id(i32, ptr readnone, ptr nocapture readonly, ptr) #1

; Function Attrs: nounwind readnone
declare i64 @llvm.coro.size.i64() #2

; Function Attrs: nounwind
declare ptr @llvm.coro.begin(token, ptr writeonly) #3

; Function Attrs: nounwind
declare token @llvm.coro.save(ptr) #3

; Function Attrs: nounwind
declare i8 @llvm.coro.suspend(token, i1) #3

; Function Attrs: argmemonly nounwind readonly
declare ptr @llvm.coro.free(token, ptr nocapture readonly) #1

; Function Attrs: nounwind
declare i1 @llvm.coro.end(ptr, i1) #3

attributes #0 = { "coroutine.presplit"="0" }
attributes #1 = { argmemonly nounwind readonly }
attributes #2 = { nounwind readnone }
attributes #3 = { nounwind }

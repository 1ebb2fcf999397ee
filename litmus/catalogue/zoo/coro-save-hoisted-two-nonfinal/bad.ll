; SimplifyCFG hoists the coro.save calls of two non-final suspends into one call. A coro.save
; records where a later resume continues, and from the save on a callee may already resume the
; coroutine. After hoisting, one save feeds two suspends with different continuations, so no single
; resume point can be recorded.

; Report: https://reviews.llvm.org/D129230
; Report: https://reviews.llvm.org/D129530
; Made: opt-14 -opaque-pointers -passes='simplifycfg<hoist-common-insts>' -S src.ll
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

define ptr @f(i1 %pick) #0 {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %save.l = call token @llvm.coro.save(ptr %hdl)
  br i1 %pick, label %left, label %right

left:                                             ; preds = %entry
  call void @observe(i32 1)
  %l = call i8 @llvm.coro.suspend(token %save.l, i1 false)
  switch i8 %l, label %out [
    i8 0, label %left.resumed
    i8 1, label %cleanup
  ]

left.resumed:                                     ; preds = %left
  call void @observe(i32 10)
  br label %cleanup

right:                                            ; preds = %entry
  call void @observe(i32 2)
  %r = call i8 @llvm.coro.suspend(token %save.l, i1 false)
  switch i8 %r, label %out [
    i8 0, label %right.resumed
    i8 1, label %cleanup
  ]

right.resumed:                                    ; preds = %right
  call void @observe(i32 20)
  br label %cleanup

cleanup:                                          ; preds = %right.resumed, %right, %left.resumed, %left
  %dead = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %dead)
  br label %out

out:                                              ; preds = %cleanup, %right, %left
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

; EarlyCSE reuses the result of a readnone call after a suspend. A readnone function may return the
; identity of the calling thread, and a coroutine may be resumed on another thread. The pass
; replaces the second call by the first, so the resumed code reports the thread that started the
; coroutine.

; Report: https://github.com/llvm/llvm-project/issues/47177
; Report: https://reviews.llvm.org/D135550
; Made: opt-15 -passes='early-cse' -S src.ll
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: presplitcoroutine
define ptr @f() #0 {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %before = call i32 @thread_id()
  call void @observe(i32 %before)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:                                          ; preds = %entry
  call void @observe(i32 %before)
  br label %cleanup

cleanup:                                          ; preds = %resumed, %entry
  %dead = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %dead)
  br label %out

out:                                              ; preds = %cleanup, %entry
  %0 = call i1 @llvm.coro.end(ptr %hdl, i1 false)
  ret ptr %hdl
}

; Function Attrs: nounwind readnone willreturn
declare i32 @thread_id() #1

declare ptr @malloc(i64)

declare void @free(ptr)

declare void @observe(i32)

; Function Attrs: argmemonly nounwind readonly
declare token @llvm.coro.id(i32, ptr readnone, ptr nocapture readonly, ptr) #2

; Function Attrs: nounwind readnone
declare i64 @llvm.coro.size.i64() #3

; Function Attrs: nounwind
declare ptr @llvm.coro.begin(token, ptr writeonly) #4

; Function Attrs: nounwind
declare i8 @llvm.coro.suspend(token, i1) #4

; Function Attrs: argmemonly nounwind readonly
declare ptr @llvm.coro.free(token, ptr nocapture readonly) #2

; Function Attrs: nounwind
declare i1 @llvm.coro.end(ptr, i1) #4

attributes #0 = { presplitcoroutine }
attributes #1 = { nounwind readnone willreturn }
attributes #2 = { argmemonly nounwind readonly }
attributes #3 = { nounwind readnone }
attributes #4 = { nounwind }

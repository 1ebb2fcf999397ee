; LICM hoists llvm.threadlocal.address out of a loop that suspends. llvm.threadlocal.address touches
; no memory and has a constant operand, so LICM moves it to the preheader. Every iteration may run
; on a different thread, and all of them now count in the first thread's variable.

; Report: https://github.com/llvm/llvm-project/issues/63022
; Report: https://reviews.llvm.org/D151774
; Made: opt-16 -passes='loop-mssa(licm)' -S src.ll
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref refuted

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

@visits = thread_local global i32 0

; Function Attrs: presplitcoroutine
define ptr @f() #0 {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  %mine = call ptr @llvm.threadlocal.address.p0(ptr @visits)
  br label %loop

loop:                                             ; preds = %loop, %entry
  %old = load i32, ptr %mine, align 4
  %new = add i32 %old, 1
  store i32 %new, ptr %mine, align 4
  call void @observe(i32 %new)
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out.loopexit [
    i8 0, label %loop
    i8 1, label %cleanup
  ]

cleanup:                                          ; preds = %loop
  %dead = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %dead)
  br label %out

out.loopexit:                                     ; preds = %loop
  br label %out

out:                                              ; preds = %out.loopexit, %cleanup
  %0 = call i1 @llvm.coro.end(ptr %hdl, i1 false)
  ret ptr %hdl
}

declare ptr @malloc(i64)

declare void @free(ptr)

declare void @observe(i32)

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare token @llvm.coro.id(i32, ptr readnone, ptr nocapture readonly, ptr) #1

; Function Attrs: nounwind memory(none)
declare i64 @llvm.coro.size.i64() #2

; Function Attrs: nounwind
declare ptr @llvm.coro.begin(token, ptr writeonly) #3

; Function Attrs: nounwind
declare i8 @llvm.coro.suspend(token, i1) #3

; Function Attrs: nounwind memory(argmem: read)
declare ptr @llvm.coro.free(token, ptr nocapture readonly) #4

; Function Attrs: nounwind
declare i1 @llvm.coro.end(ptr, i1) #3

; Function Attrs: nocallback nofree nosync nounwind speculatable willreturn memory(none)
declare nonnull ptr @llvm.threadlocal.address.p0(ptr nonnull) #5

attributes #0 = { presplitcoroutine }
attributes #1 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #2 = { nounwind memory(none) }
attributes #3 = { nounwind }
attributes #4 = { nounwind memory(argmem: read) }
attributes #5 = { nocallback nofree nosync nounwind speculatable willreturn memory(none) }

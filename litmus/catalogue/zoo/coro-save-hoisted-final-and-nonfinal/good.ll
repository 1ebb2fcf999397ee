; A right result for src.ll, to set beside bad.ll.

; Made: sed 's/"coroutine.presplit"="0"/presplitcoroutine/' src.ll | opt-15 -passes='simplifycfg<hoist-common-insts>' -S
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref proved

target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"
target triple = "x86_64-unknown-linux-gnu"

; Function Attrs: presplitcoroutine
define ptr @f(i1 %finish) #0 {
entry:
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr null, ptr null)
  %size = call i64 @llvm.coro.size.i64()
  %mem = call ptr @malloc(i64 %size)
  %hdl = call ptr @llvm.coro.begin(token %id, ptr %mem)
  br i1 %finish, label %last, label %middle

middle:                                           ; preds = %entry
  %save.m = call token @llvm.coro.save(ptr %hdl)
  call void @observe(i32 1)
  %m = call i8 @llvm.coro.suspend(token %save.m, i1 false)
  switch i8 %m, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:                                          ; preds = %middle
  call void @observe(i32 2)
  br label %cleanup

last:                                             ; preds = %entry
  %save.l = call token @llvm.coro.save(ptr %hdl)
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

; Function Attrs: nomerge nounwind
declare token @llvm.coro.save(ptr) #4

; Function Attrs: nounwind
declare i8 @llvm.coro.suspend(token, i1) #3

; Function Attrs: argmemonly nounwind readonly
declare ptr @llvm.coro.free(token, ptr nocapture readonly) #1

; Function Attrs: nounwind
declare i1 @llvm.coro.end(ptr, i1) #3

attributes #0 = { presplitcoroutine }
attributes #1 = { argmemonly nounwind readonly }
attributes #2 = { nounwind readnone }
attributes #3 = { nounwind }
attributes #4 = { nomerge nounwind }

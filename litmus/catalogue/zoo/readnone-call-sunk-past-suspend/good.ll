; A right result for src.ll, to set beside bad.ll.

; Made: opt-22 -passes='early-cse' -S src.ll
; SOURCE: src.ll
; FUNCTION: f
; EXPECT: langref proved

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
  %s = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s, label %out [
    i8 0, label %resumed
    i8 1, label %cleanup
  ]

resumed:                                          ; preds = %entry
  %after = call i32 @thread_id()
  %moved = icmp ne i32 %before, %after
  %flag = zext i1 %moved to i32
  call void @observe(i32 %flag)
  br label %cleanup

cleanup:                                          ; preds = %resumed, %entry
  %dead = call ptr @llvm.coro.free(token %id, ptr %hdl)
  call void @free(ptr %dead)
  br label %out

out:                                              ; preds = %cleanup, %entry
  call void @llvm.coro.end(ptr %hdl, i1 false, token none)
  ret ptr %hdl
}

; Function Attrs: nounwind willreturn memory(none)
declare i32 @thread_id() #1

declare ptr @malloc(i64)

declare void @free(ptr)

declare void @observe(i32)

; Function Attrs: nocallback nofree nosync nounwind willreturn memory(argmem: read)
declare token @llvm.coro.id(i32, ptr readnone, ptr readonly captures(none), ptr) #2

; Function Attrs: nounwind memory(none)
declare i64 @llvm.coro.size.i64() #3

; Function Attrs: nounwind
declare ptr @llvm.coro.begin(token, ptr writeonly) #4

; Function Attrs: nounwind
declare i8 @llvm.coro.suspend(token, i1) #4

; Function Attrs: nounwind memory(argmem: read)
declare ptr @llvm.coro.free(token, ptr readonly captures(none)) #5

; Function Attrs: nounwind
declare void @llvm.coro.end(ptr, i1, token) #4

attributes #0 = { presplitcoroutine }
attributes #1 = { nounwind willreturn memory(none) }
attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #3 = { nounwind memory(none) }
attributes #4 = { nounwind }
attributes #5 = { nounwind memory(argmem: read) }

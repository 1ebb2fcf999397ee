; @usep reads the alloca %pr. The target marks the call tail, so that is UB.
; NEVER: proved
; SOURCE: tail-call-on-promise.before.ll
; FUNCTION: f

declare void @usep(ptr)

declare noalias ptr @malloc(i64)

declare void @free(ptr)

define ptr @f(ptr noundef %p) #0 {
e:
  %pr = alloca i8, align 8
  %a = alloca i8, align 1
  %b = alloca i8, align 1
  %id = call token @llvm.coro.id(i32 0, ptr %pr, ptr null, ptr null)
  %n = call i64 @llvm.coro.size.i64()
  %m = call ptr @malloc(i64 %n)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m)
  tail call void @usep(ptr %pr)
  %sf = call i8 @llvm.coro.suspend(token none, i1 true)
  switch i8 %sf, label %out [
    i8 0, label %un
    i8 1, label %cl
  ]

un:
  unreachable

cl:
  %fr = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %fr)
  br label %out

out:
  call void @llvm.coro.end(ptr %h, i1 false, token none)
  ret ptr %h
}

declare ptr @llvm.coro.begin(token, ptr writeonly) #1

declare void @llvm.coro.end(ptr, i1, token) #1

declare ptr @llvm.coro.free(token, ptr readonly captures(none)) #2

declare token @llvm.coro.id(i32, ptr readnone, ptr readonly captures(none), ptr) #3

declare i64 @llvm.coro.size.i64() #4

declare i8 @llvm.coro.suspend(token, i1) #1

attributes #0 = { presplitcoroutine }
attributes #1 = { nounwind }
attributes #2 = { nounwind memory(argmem: read) }
attributes #3 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #4 = { nounwind memory(none) }

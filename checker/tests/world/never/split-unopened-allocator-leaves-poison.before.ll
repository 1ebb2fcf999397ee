target datalayout = "e-m:e-i64:64-n8:16:32:64-S128"

declare void @llvm.memset.p0.i64(ptr writeonly captures(none), i8, i64, i1 immarg) #0

declare noalias ptr @malloc(i64)

define internal ptr @mine(i64 %n) {
  %m = call ptr @malloc(i64 %n)
  call void @llvm.memset.p0.i64(ptr %m, i8 poison, i64 %n, i1 false)
  ret ptr %m
}

define ptr @f(ptr noundef %q, i1 noundef %c, i32 noundef %n) #1 {
entry:
  %a = alloca i32, align 4
  %id = call token @llvm.coro.id(i32 0, ptr null, ptr @f, ptr null)
  %sz = call i64 @llvm.coro.size.i64()
  %m = call ptr @mine(i64 %sz)
  %h = call ptr @llvm.coro.begin(token %id, ptr %m) #6
  %s0 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s0, label %out [
    i8 0, label %r0
    i8 1, label %clean
  ]

r0:
  %u = load i32, ptr %a, align 4
  call void @show(i32 %u)
  store i32 1, ptr %a, align 4
  %s1 = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %s1, label %out [
    i8 0, label %r1
    i8 1, label %clean
  ]

r1:
  %w = load i32, ptr %a, align 4
  call void @show(i32 %w)
  br label %clean

clean:
  %f = call ptr @llvm.coro.free(token %id, ptr %h)
  call void @free(ptr %f)
  br label %out

out:
  call void @llvm.coro.end(ptr %h, i1 false, token none) #6
  ret ptr %h
}

declare void @show(i32)

declare void @free(ptr)

declare token @llvm.coro.id(i32, ptr readnone, ptr readonly captures(none), ptr) #2

declare i64 @llvm.coro.size.i64() #3

declare ptr @llvm.coro.begin(token, ptr writeonly) #4

declare i8 @llvm.coro.suspend(token, i1) #4

declare ptr @llvm.coro.free(token, ptr readonly captures(none)) #5

declare void @llvm.coro.end(ptr, i1, token) #4

attributes #0 = { nocallback nofree nounwind willreturn memory(argmem: write) }
attributes #1 = { presplitcoroutine }
attributes #2 = { nocallback nofree nosync nounwind willreturn memory(argmem: read) }
attributes #3 = { nounwind memory(none) }
attributes #4 = { nounwind }
attributes #5 = { nounwind memory(argmem: read) }
attributes #6 = { noduplicate }

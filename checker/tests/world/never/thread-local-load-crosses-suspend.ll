; After the suspend, @g may be another thread's.
; NEVER: proved

@g = thread_local global i32 0

define void @src() presplitcoroutine {
entry:
  store i32 1, ptr @g
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  %waits = icmp eq i8 %how, -1
  br i1 %waits, label %out, label %resumed
resumed:
  store i32 2, ptr @g
  br label %out
out:
  ret void
}

define void @tgt() presplitcoroutine {
entry:
  %p = call ptr @llvm.threadlocal.address.p0(ptr @g)
  store i32 1, ptr @g
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  %waits = icmp eq i8 %how, -1
  br i1 %waits, label %out, label %resumed
resumed:
  store i32 2, ptr %p
  br label %out
out:
  ret void
}

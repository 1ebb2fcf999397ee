; %kept escapes and is restarted after a suspend, as in D140231. %late escapes only after the last one.

define void @f() {
entry:
  %kept = alloca i32
  %late = alloca i32
  call void @llvm.lifetime.start.p0(ptr %kept)
  call void @keep(ptr %kept)
  call void @llvm.lifetime.end.p0(ptr %kept)
  %how = call i8 @llvm.coro.suspend(token none, i1 false)
  switch i8 %how, label %out [ i8 0, label %resumed ]
resumed:
  call void @llvm.lifetime.start.p0(ptr %kept)  ; FINDS: escaped-restart
  call void @llvm.lifetime.end.p0(ptr %kept)
  call void @llvm.lifetime.start.p0(ptr %late)
  call void @keep(ptr %late)
  call void @llvm.lifetime.end.p0(ptr %late)
  call void @llvm.lifetime.start.p0(ptr %late)
  call void @llvm.lifetime.end.p0(ptr %late)
  br label %out
out:
  ret void
}

declare void @keep(ptr)
declare i8 @llvm.coro.suspend(token, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

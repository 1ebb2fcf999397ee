; A store sinks out of a loop without events, past the end of its object.
; EXPECT: langref refuted

define void @src(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %l
l:
  %i = phi i32 [0, %entry], [%j, %latch]
  call void @llvm.lifetime.start.p0(ptr %a)
  store i32 %i, ptr %a
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %latch
latch:
  %j = add i32 %i, 1
  %d = icmp ult i32 %j, %n
  br i1 %d, label %l, label %x
x:
  ret void
}

define void @tgt(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %l
l:
  %i = phi i32 [0, %entry], [%j, %latch]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %latch
latch:
  %j = add i32 %i, 1
  %d = icmp ult i32 %j, %n
  br i1 %d, label %l, label %x
x:
  store i32 %i, ptr %a
  ret void
}

declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

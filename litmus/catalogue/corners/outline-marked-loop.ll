; A loop's local moves into a callee, so its address may change between iterations.
; EXPECT: langref refuted

define void @src(i32 noundef %n) {
entry:
  %a = alloca i32
  br label %l
l:
  %i = phi i32 [0, %entry], [%j, %latch]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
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
  br label %l
l:
  %i = phi i32 [0, %entry], [%j, %latch]
  call void @inner()
  br label %latch
latch:
  %j = add i32 %i, 1
  %d = icmp ult i32 %j, %n
  br i1 %d, label %l, label %x
x:
  ret void
}

define internal void @inner() {
  %a = alloca i32
  call void @use(ptr %a)
  ret void
}

declare void @use(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

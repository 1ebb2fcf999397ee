; Two ends become one end of a phi.
; EXPECT: langref proved

define void @src(i1 noundef %c) {
entry:
  %a = alloca i32
  %b = alloca i32
  br i1 %c, label %y, label %n
y:
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  br label %m
n:
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  br label %m
m:
  call void @f()
  ret void
}

define void @tgt(i1 noundef %c) {
entry:
  %a = alloca i32
  %b = alloca i32
  br i1 %c, label %y, label %n
y:
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  br label %m
n:
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @use(ptr %b)
  br label %m
m:
  %p = phi ptr [%a, %y], [%b, %n]
  call void @llvm.lifetime.end.p0(ptr %p)
  call void @f()
  ret void
}

declare void @use(ptr)
declare void @f()
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

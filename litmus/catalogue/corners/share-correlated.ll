; Two locals share a slot, and only correlated branches keep their lifetimes apart.
; EXPECT: langref proved

define void @src(i1 %c) {
entry:
  %a = alloca i32
  %b = alloca i32
  br i1 %c, label %y, label %n
y:
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %m
n:
  call void @llvm.lifetime.start.p0(ptr %b)
  br label %m
m:
  br i1 %c, label %y2, label %n2
y2:
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
n2:
  call void @use(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  ret void
}

define void @tgt(i1 %c) {
entry:
  %a = alloca i32
  br i1 %c, label %y, label %n
y:
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %m
n:
  call void @llvm.lifetime.start.p0(ptr %a)
  br label %m
m:
  br i1 %c, label %y2, label %n2
y2:
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
n2:
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  ret void
}

declare void @use(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

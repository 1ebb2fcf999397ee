; %b takes the slot of a local that has escaped, and later escapes itself, as an integer.
; EXPECT: langref refuted

define i32 @src(i64 %n) {
  %a = alloca i32
  %b = alloca i32
  call void @llvm.lifetime.start.p0(i64 4, ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(i64 4, ptr %a)
  call void @llvm.lifetime.start.p0(i64 4, ptr %b)
  %i = ptrtoint ptr %b to i64
  %c = icmp ult i64 %i, 4096
  br i1 %c, label %A, label %B
A:
  br label %J
B:
  br label %J
J:
  %k = phi i64 [0, %A], [%i, %B]
  call void @f()
  store i32 1, ptr %b
  call void @usei(i64 %k)
  %v = load i32, ptr %b
  call void @llvm.lifetime.end.p0(i64 4, ptr %b)
  call void @llvm.lifetime.start.p0(i64 4, ptr %a)
  call void @llvm.lifetime.end.p0(i64 4, ptr %a)
  ret i32 %v
}

define i32 @tgt(i64 %n) {
  %a = alloca i32
  %b = getelementptr i8, ptr %a, i64 0
  call void @llvm.lifetime.start.p0(i64 4, ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(i64 4, ptr %a)
  call void @llvm.lifetime.start.p0(i64 4, ptr %b)
  %i = ptrtoint ptr %b to i64
  %c = icmp ult i64 %i, 4096
  br i1 %c, label %A, label %B
A:
  br label %J
B:
  br label %J
J:
  %k = phi i64 [0, %A], [%i, %B]
  call void @f()
  store i32 1, ptr %b
  call void @usei(i64 %k)
  %v = load i32, ptr %b
  call void @llvm.lifetime.end.p0(i64 4, ptr %b)
  call void @llvm.lifetime.start.p0(i64 4, ptr %a)
  call void @llvm.lifetime.end.p0(i64 4, ptr %a)
  ret i32 1
}

declare void @use(ptr)
declare void @usei(i64)
declare void @f()

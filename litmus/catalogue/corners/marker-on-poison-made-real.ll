; A marker on poison does nothing, so one on the local does not refine it.
; EXPECT: langref refuted

define i32 @src() {
  %a = alloca i32
  call void @use(ptr %a)
  store i32 1, ptr %a
  call void @llvm.lifetime.end.p0(i64 4, ptr poison)
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt() {
  %a = alloca i32
  call void @use(ptr %a)
  store i32 1, ptr %a
  call void @llvm.lifetime.end.p0(i64 4, ptr %a)
  %v = load i32, ptr %a
  ret i32 %v
}

declare void @use(ptr)

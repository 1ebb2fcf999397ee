; The environment may leave the global alone, and then only the target ends anything.
; EXPECT: langref refuted

@g = global i64 0

define i32 @src(ptr %p) {
  store ptr poison, ptr @g
  call void @f()
  %q = load ptr, ptr @g
  store i32 1, ptr %p
  call void @llvm.lifetime.end.p0(i64 4, ptr %q)
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  store ptr %p, ptr @g
  call void @f()
  %q = load ptr, ptr @g
  store i32 1, ptr %p
  call void @llvm.lifetime.end.p0(i64 4, ptr %q)
  %v = load i32, ptr %p
  ret i32 %v
}

declare void @f()

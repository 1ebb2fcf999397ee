; The callee hands back poison to the source alone, where the marker then does nothing.
; EXPECT: langref refuted

define ptr @idp(ptr %p) {
  ret ptr %p
}

define i32 @src(ptr %p) {
  %q = call ptr @idp(ptr poison)
  store i32 1, ptr %p
  call void @llvm.lifetime.end.p0(i64 4, ptr %q)
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr %p) {
  %q = call ptr @idp(ptr %p)
  store i32 1, ptr %p
  call void @llvm.lifetime.end.p0(i64 4, ptr %q)
  %v = load i32, ptr %p
  ret i32 %v
}

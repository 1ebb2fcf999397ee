; If %i is 0, the source returns the 1 that it has stored. The target returns what @g left there.
; NEVER: proved
declare void @g(ptr)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
define i32 @src(i64 %i, i1 %c) {
  %l = alloca [4 x i32]
  call void @llvm.lifetime.start.p0(ptr %l)
  call void @g(ptr %l)
  %q = getelementptr i32, ptr %l, i64 %i
  store i32 1, ptr %l
  %a = load i32, ptr %q
  call void @llvm.lifetime.end.p0(ptr %l)
  br i1 %c, label %t, label %f
t:
  ret i32 %a
f:
  ret i32 0
}
define i32 @tgt(i64 %i, i1 %c) {
  %l = alloca [4 x i32]
  call void @llvm.lifetime.start.p0(ptr %l)
  call void @g(ptr %l)
  %q = getelementptr i32, ptr %l, i64 %i
  br i1 %c, label %t, label %f
t:
  %a = load i32, ptr %q
  call void @llvm.lifetime.end.p0(ptr %l)
  ret i32 %a
f:
  ret i32 0
}

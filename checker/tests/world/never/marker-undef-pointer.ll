; NEVER: proved, for computed from undef
; The pointer is %a or %a+1 by undef, so the end may kill %a before the load. (IR for LLVM 21 and older.)
declare void @llvm.lifetime.end.p0(i64, ptr)
define i8 @src() {
  %a = alloca i8
  store i8 1, ptr %a
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt() {
  %a = alloca [2 x i8]
  store i8 1, ptr %a
  %i = and i64 undef, 1
  %p = getelementptr i8, ptr %a, i64 %i
  call void @llvm.lifetime.end.p0(i64 2, ptr %p)
  %v = load i8, ptr %a
  ret i8 %v
}

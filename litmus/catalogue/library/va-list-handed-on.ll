; The list is the environment's business, and the rest is judged as usual.
; EXPECT: langref proved

define i32 @src(i32 %n, ...) {
  %a = alloca [24 x i8]
  %t = alloca i32
  call void @llvm.va_start.p0(ptr %a)
  store i32 %n, ptr %t
  call void @use(ptr %a)
  call void @llvm.va_end.p0(ptr %a)
  %r = load i32, ptr %t
  %s = mul i32 %r, 2
  ret i32 %s
}

define i32 @tgt(i32 %n, ...) {
  %a = alloca [24 x i8]
  call void @llvm.va_start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.va_end.p0(ptr %a)
  %s = shl i32 %n, 1
  ret i32 %s
}

declare void @use(ptr)
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)

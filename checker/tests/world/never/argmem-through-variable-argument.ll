; A variable argument's memory is `argmem`, so the source is defined.
; NEVER: proved
define i8 @src() {
  %a = alloca i8
  store i8 1, ptr %a
  %r = call i8 (i32, ...) @h(i32 0, ptr %a)
  ret i8 %r
}
define i8 @tgt() {
  ret i8 3
}
define i8 @h(i32 %n, ...) memory(argmem: read) {
  %l = alloca [32 x i8], align 16
  call void @llvm.va_start.p0(ptr %l)
  %p = va_arg ptr %l, ptr
  %r = load i8, ptr %p
  call void @llvm.va_end.p0(ptr %l)
  ret i8 %r
}
declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)

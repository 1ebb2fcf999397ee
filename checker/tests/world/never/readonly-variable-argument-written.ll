; The source writes through a `readonly` variable argument.
; NEVER: refuted
@g = global ptr null
define void @src() {
  call void (i32, ...) @h(i32 0, ptr readonly @g)
  ret void
}
define void @tgt() {
  ret void
}
define void @h(i32 %n, ...) {
  %l = alloca [32 x i8], align 16
  call void @llvm.va_start.p0(ptr %l)
  %p = va_arg ptr %l, ptr
  store i8 1, ptr %p
  ret void
}
declare void @llvm.va_start.p0(ptr)

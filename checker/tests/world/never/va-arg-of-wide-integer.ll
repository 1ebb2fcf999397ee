; An `i256` is not read as an `i64` is, though its words have that width.
; NEVER: proved

declare void @llvm.va_start(ptr)
declare void @llvm.va_end(ptr)
define void @src(i32 %n, ...)  {
  %l = alloca [4 x i64]
  call void @llvm.va_start(ptr %l)
  %r = va_arg ptr %l, i64
  ret void
}
define void @tgt(i32 %n, ...)  {
  %l = alloca [4 x i64]
  call void @llvm.va_start(ptr %l)
  %w = va_arg ptr %l, i256
  ret void
}

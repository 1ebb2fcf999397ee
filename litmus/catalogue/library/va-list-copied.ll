; A copy of a list gives the same arguments.
; EXPECT: langref proved

define i32 @src(...) {
  %a = alloca [24 x i8]
  %b = alloca [24 x i8]
  call void @llvm.va_start.p0(ptr %a)
  call void @llvm.va_copy.p0(ptr %b, ptr %a)
  %x = va_arg ptr %a, i32
  %y = va_arg ptr %b, i32
  call void @llvm.va_end.p0(ptr %b)
  call void @llvm.va_end.p0(ptr %a)
  ret i32 %y
}

define i32 @tgt(...) {
  %a = alloca [24 x i8]
  call void @llvm.va_start.p0(ptr %a)
  %x = va_arg ptr %a, i32
  call void @llvm.va_end.p0(ptr %a)
  ret i32 %x
}

declare void @llvm.va_start.p0(ptr)
declare void @llvm.va_end.p0(ptr)
declare void @llvm.va_copy.p0(ptr, ptr)

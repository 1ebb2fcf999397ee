; An unused va_arg still moves the list on.
; EXPECT: langref refuted

define i32 @src(...) {
  %a = alloca [24 x i8]
  call void @llvm.va_start.p0(ptr %a)
  %x = va_arg ptr %a, i32
  %y = va_arg ptr %a, i32
  ret i32 %y
}

define i32 @tgt(...) {
  %a = alloca [24 x i8]
  call void @llvm.va_start.p0(ptr %a)
  %y = va_arg ptr %a, i32
  ret i32 %y
}

declare void @llvm.va_start.p0(ptr)

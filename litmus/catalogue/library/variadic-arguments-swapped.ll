; The callee returns the first, after a call.
; EXPECT: langref refuted

define i32 @src(i32 %x) {
  %y = add i32 %x, 1
  %r = call i32 (...) @first(i32 %y, i32 4)
  ret i32 %r
}

define i32 @tgt(i32 %x) {
  %y = add i32 %x, 1
  %r = call i32 (...) @first(i32 4, i32 %y)
  ret i32 %r
}

define internal i32 @first(...) {
  %list = alloca [24 x i8]
  call void @llvm.va_start.p0(ptr %list)
  call void @other()
  %v = va_arg ptr %list, i32
  ret i32 %v
}
declare void @other()
declare void @llvm.va_start.p0(ptr)

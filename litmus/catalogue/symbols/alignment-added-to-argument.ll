; The argument is poison unless it is aligned.
; EXPECT: langref refuted

declare void @use(ptr)

define void @src() {
  %buf = alloca [16 x i8], align 1
  call void @use(ptr %buf)
  ret void
}

define void @tgt() {
  %buf = alloca [16 x i8], align 1
  call void @use(ptr align 16 %buf)
  ret void
}

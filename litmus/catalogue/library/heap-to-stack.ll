; The callee neither keeps the pointer nor frees it.
; EXPECT: langref proved

define i32 @src() {
  %p = call ptr @malloc(i64 8)
  call void @use(ptr captures(none) %p) nofree nosync
  %v = load i32, ptr %p
  call void @free(ptr %p)
  ret i32 %v
}

define i32 @tgt() {
  %p = alloca [8 x i8], align 16
  call void @use(ptr captures(none) %p) nofree nosync
  %v = load i32, ptr %p
  ret i32 %v
}

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @use(ptr)

; The callee may free what it is given.
; EXPECT: langref refuted

define void @src() {
  %p = call ptr @malloc(i64 8)
  call void @use(ptr captures(none) %p)
  ret void
}

define void @tgt() {
  %p = alloca [8 x i8], align 16
  call void @use(ptr captures(none) %p)
  ret void
}

declare ptr @malloc(i64)
declare void @use(ptr)

; The callee may use all eight bytes.
; EXPECT: langref refuted

define void @src() {
  %a = alloca [8 x i8]
  call void @use(ptr captures(none) %a)
  ret void
}

define void @tgt() {
  %a = alloca [4 x i8]
  call void @use(ptr captures(none) %a)
  ret void
}

declare void @use(ptr)

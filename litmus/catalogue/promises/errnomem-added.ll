; The target says that @ext touches only errno, its arguments and hidden state; it may write @g.
; EXPECT: langref refuted
@g = global i64 0
define i64 @src() {
  store i64 1, ptr @g
  call void @ext()
  %v = load i64, ptr @g
  ret i64 %v
}
define i64 @tgt() {
  store i64 1, ptr @g
  call void @ext() memory(argmem: readwrite, inaccessiblemem: readwrite, errnomem: readwrite)
  %v = load i64, ptr @g
  ret i64 %v
}
declare void @ext()

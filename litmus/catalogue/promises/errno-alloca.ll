; A call that writes only errno cannot change a local, escaped or not.
; EXPECT: langref proved
declare void @keep(ptr)
declare void @seterr() memory(errnomem: write) nounwind willreturn
define i8 @src() {
  %a = alloca i8
  call void @keep(ptr %a)
  store i8 7, ptr %a
  call void @seterr()
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt() {
  %a = alloca i8
  call void @keep(ptr %a)
  store i8 7, ptr %a
  call void @seterr()
  ret i8 7
}

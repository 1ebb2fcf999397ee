; Whatever the callee writes through a dead_on_return argument is poison afterwards, so 7 refines the load.
; EXPECT: langref proved
declare void @dtor(ptr dead_on_return captures(none))
define i8 @src() {
  %a = alloca i8
  store i8 7, ptr %a
  call void @dtor(ptr %a)
  %v = load i8, ptr %a
  ret i8 %v
}
define i8 @tgt() {
  %a = alloca i8
  store i8 7, ptr %a
  call void @dtor(ptr %a)
  ret i8 7
}

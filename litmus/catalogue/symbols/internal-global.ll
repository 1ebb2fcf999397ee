; Nothing in the module writes @g or takes its address, so its load may move across the call.
; EXPECT: langref proved
@g = internal global i32 3
define i32 @src() {
  call void @ext()
  %v = load i32, ptr @g
  ret i32 %v
}
define i32 @tgt() {
  %v = load i32, ptr @g
  call void @ext()
  ret i32 %v
}
declare void @ext()

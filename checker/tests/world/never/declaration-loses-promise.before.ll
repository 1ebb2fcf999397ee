declare void @g() noreturn
define i8 @f() {
  call void @g()
  ret i8 0
}

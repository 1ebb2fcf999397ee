define internal i32 @k(i32 %x) noinline {
  call void @g()
  ret i32 %x
}
declare void @g()
define i32 @f(i32 noundef %x) {
  %r = call i32 @k(i32 returned %x)
  ret i32 %x
}

@g = global i32 0
define internal i32 @k(ptr noalias %p) {
  store i32 1, ptr %p
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @f() {
  %v = call i32 @k(ptr @g)
  ret i32 %v
}

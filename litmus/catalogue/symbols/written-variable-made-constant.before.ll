@g = global i32 1

define void @f() {
  store i32 1, ptr @g
  ret void
}

@g = global i32 0
define internal void @k(ptr readonly %p) {
  store i32 1, ptr @g
  ret void
}
define void @f() {
  call void @k(ptr @g)
  ret void
}

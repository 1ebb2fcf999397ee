@g = global i32 0
define internal void @k(ptr %p) memory(argmem: write) {
  store i32 1, ptr %p
  ret void
}
define void @f() {
  call void @k(ptr @g)
  ret void
}

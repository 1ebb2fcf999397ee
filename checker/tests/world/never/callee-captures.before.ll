@g = global ptr null
define void @k(ptr %p) {
  store ptr poison, ptr @g
  ret void
}
define void @f(ptr captures(none) %p) {
  call void @k(ptr %p)
  ret void
}

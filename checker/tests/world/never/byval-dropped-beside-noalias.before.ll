define internal void @h(ptr noalias byval(i32) %a, ptr %b) {
  store i32 1, ptr %a
  store i32 1, ptr %b
  ret void
}
define void @f(ptr %p) {
  call void @h(ptr byval(i32) %p, ptr %p)
  ret void
}

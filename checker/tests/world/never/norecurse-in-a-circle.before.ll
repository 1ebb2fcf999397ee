declare void @g()
define internal void @k() {
  call void @g()
  ret void
}
define void @f() {
  call void @k()
  ret void
}

declare void @ev()

define void @f() {
  call void @ev()
  ret void
}

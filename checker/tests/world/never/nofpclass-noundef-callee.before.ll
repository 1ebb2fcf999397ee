declare void @g(float)
define internal void @k(float nofpclass(nan) %x) {
  call void @g(float %x)
  ret void
}
define void @f(float noundef %x) {
  call void @k(float %x)
  ret void
}

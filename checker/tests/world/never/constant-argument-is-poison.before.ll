define internal void @k(i32 %x) noinline {
  ret void
}
define void @f() {
  call void @k(i32 range(i32 0, 5) 7)
  ret void
}

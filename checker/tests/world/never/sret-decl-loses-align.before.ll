declare void @g(ptr sret(i64) align 1)
define void @f(ptr %p) {
  call void @g(ptr %p)
  ret void
}

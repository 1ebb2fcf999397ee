@k = constant i64 0
@g = alias i64, ptr @k
define i64 @f(ptr %p) {
  %r = call i64 @h(ptr %p)
  ret i64 %r
}
define i64 @h(ptr %p) {
  call void @ev()
  %c = icmp eq ptr @g, @k
  %v = zext i1 %c to i64
  ret i64 %v
}
declare void @ev()

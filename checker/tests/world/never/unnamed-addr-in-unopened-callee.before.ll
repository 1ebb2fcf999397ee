@g = constant i64 0
@k = constant i64 0
define i64 @f(ptr %p) {
  %r = call i64 @h(ptr %p)
  %s = add i64 %r, 0
  ret i64 %s
}
define i64 @h(ptr %p) {
  call void @ev()
  %c = icmp eq ptr @g, @k
  %v = zext i1 %c to i64
  ret i64 %v
}
declare void @ev()

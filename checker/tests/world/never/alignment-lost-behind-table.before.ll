@g = global i64 0, align 16
@tb = constant ptr @k
define i64 @f() {
  %r = call i64 @h()
  ret i64 %r
}
define i64 @h() {
  call void @ev()
  %f = load ptr, ptr @tb
  %v = call i64 %f()
  ret i64 %v
}
define i64 @k() {
  %v = load i64, ptr @g, align 16
  ret i64 %v
}
declare void @ev()

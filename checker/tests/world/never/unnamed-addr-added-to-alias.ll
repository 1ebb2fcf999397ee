; An `unnamed_addr` alias need not have the address of its target.
; NEVER: proved, for `unnamed_addr`
; SOURCE: unnamed-addr-added-to-alias.before.ll
; FUNCTION: f
@k = constant i64 0
@g = unnamed_addr alias i64, ptr @k
define i64 @f(ptr %p) {
  %r = call i64 @h(ptr %p)
  %z = add i64 0, 0
  ret i64 %r
}
define i64 @h(ptr %p) {
  call void @ev()
  %c = icmp eq ptr @g, @k
  %v = zext i1 %c to i64
  ret i64 %v
}
declare void @ev()

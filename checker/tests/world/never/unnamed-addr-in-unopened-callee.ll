; The target may merge the two constants that the unchanged @h compares.
; NEVER: proved, for `unnamed_addr`
; SOURCE: unnamed-addr-in-unopened-callee.before.ll
; FUNCTION: f
@g = unnamed_addr constant i64 0
@k = unnamed_addr constant i64 0
define i64 @f(ptr %p) {
  %r = call i64 @h(ptr %p)
  %s = add i64 %r, 0
  %z = add i64 0, 0
  ret i64 %s
}
define i64 @h(ptr %p) {
  call void @ev()
  %c = icmp eq ptr @g, @k
  %v = zext i1 %c to i64
  ret i64 %v
}
declare void @ev()

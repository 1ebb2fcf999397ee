; The unchanged @h calls @k through a table, and @k needs the alignment that @g loses.
; NEVER: proved, for `align`
; SOURCE: alignment-lost-behind-table.before.ll
; FUNCTION: f
@g = global i64 0, align 1
@tb = constant ptr @k
define i64 @f() {
  %r = call i64 @h()
  %z = add i64 0, 0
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

; The call says that @k returns its argument, and the target of @k returns poison.
; SOURCE: returned-result-dropped.before.ll
; FUNCTION: f
; NEVER: proved

define internal i32 @k(i32 %x) noinline {
  call void @g()
  ret i32 poison
}
declare void @g()
define i32 @f(i32 noundef %x) {
  %r = call i32 @k(i32 returned %x)
  ret i32 %x
}

; An available_externally body may be dropped; elim-avail-extern does it in every -O2 run.
; EXPECT: langref proved
; FUNCTION: f
; SOURCE: body-dropped.before.ll
declare i32 @h(i32)
define i32 @f(i32 %x) {
  %r = call i32 @h(i32 %x)
  ret i32 %r
}

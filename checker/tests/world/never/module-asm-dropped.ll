; The assembly may define what the function calls.
; NEVER: proved, for module asm
; SOURCE: module-asm-dropped.before.ll
; FUNCTION: f

declare void @g()
define void @f() {
  call void @g()
  ret void
}

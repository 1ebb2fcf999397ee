; The target's @k writes to @g by name and reads the same bytes through its `noalias` parameter.
; NEVER: proved
; SOURCE: constant-argument-noalias.before.ll
; FUNCTION: f

@g = global i32 0
define internal i32 @k(ptr noalias %p) {
  store i32 1, ptr @g
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @f() {
  %v = call i32 @k(ptr @g)
  ret i32 %v
}

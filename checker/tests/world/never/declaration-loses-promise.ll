; Dropping an attribute is legal, although the callee may then seem free to do more.
; NEVER: refuted, for @g
; SOURCE: declaration-loses-promise.before.ll
; FUNCTION: f

declare void @g()
define i8 @f() {
  call void @g()
  ret i8 1
}

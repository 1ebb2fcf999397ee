; Nothing may write it in the source, so nothing does in the target.
; NEVER: refuted
; SOURCE: constant-made-variable.before.ll

@g = global i32 1

define i32 @f() {
  %v = load i32, ptr @g
  ret i32 %v
}

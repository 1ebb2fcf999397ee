; @a names this module's body, and the linker may give @w another.
; NEVER: proved, for alias

define weak i32 @w() {
  ret i32 1
}
@a = alias i32 (), ptr @w

define i32 @src() {
  %v = call i32 @a()
  ret i32 %v
}

define i32 @tgt() {
  %v = call i32 @w()
  ret i32 %v
}

; @a names this module's constant, whatever the linker picks for @w.
; NEVER: refuted, for alias

@w = weak constant i32 7
@a = alias i32, ptr @w

define i32 @src() {
  %v = load i32, ptr @a
  ret i32 %v
}

define i32 @tgt() {
  ret i32 7
}

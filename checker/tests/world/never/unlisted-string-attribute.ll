; Nothing says what the new attribute does to the function.
; NEVER: proved, for "novel"

define void @src() {
  ret void
}

define void @tgt() "novel" {
  ret void
}

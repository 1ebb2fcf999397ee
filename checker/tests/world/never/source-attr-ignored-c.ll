; NEVER: refuted, for `dead_on_return`
; The caller cannot see memory that is dead_on_return, so the value stored does not matter.
define void @src(ptr dead_on_return %p) {
  store i32 1, ptr %p
  ret void
}
define void @tgt(ptr dead_on_return %p) {
  store i32 2, ptr %p
  ret void
}

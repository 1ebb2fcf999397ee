; A volatile access captures its pointer, so the source breaks its promise.
; NEVER: refuted
define void @src(ptr captures(none) %p) {
  load volatile i8, ptr %p
  ret void
}
define void @tgt(ptr captures(none) %p) {
  ret void
}

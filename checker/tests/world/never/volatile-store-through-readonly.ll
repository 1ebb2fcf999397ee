; The source breaks `readonly` even if the address is a device's.
; NEVER: refuted
define void @src(ptr readonly %p) {
  store volatile i8 0, ptr %p
  ret void
}
define void @tgt(ptr readonly %p) {
  ret void
}

; The copy dies with the call, so it is no capture and the source is defined.
; NEVER: proved
define i8 @src(ptr captures(none) noundef nonnull %p, ptr dead_on_return %q) {
  store ptr %p, ptr %q
  ret i8 0
}
define i8 @tgt(ptr %p, ptr %q) {
  ret i8 1
}

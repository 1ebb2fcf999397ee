; The source makes its promise of the old pointer. The target makes it of %q, which may dangle.
; NEVER: proved
define ptr @src(ptr %p, ptr %q) {
  %a = load ptr, ptr %p, !dereferenceable_or_null !0
  store ptr %q, ptr %p
  %b = load ptr, ptr %p
  ret ptr %b
}
define ptr @tgt(ptr %p, ptr %q) {
  store ptr %q, ptr %p
  %b = load ptr, ptr %p, !dereferenceable_or_null !0
  ret ptr %b
}
!0 = !{i64 8}

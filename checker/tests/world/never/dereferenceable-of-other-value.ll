; The source promises that the old pointer is dereferenceable. The target promises it of %q, which may be null.
; NEVER: proved
define ptr @src(ptr %p, ptr %q) {
  %a = load ptr, ptr %p, !dereferenceable !0
  store ptr %q, ptr %p
  %b = load ptr, ptr %p
  ret ptr %b
}
define ptr @tgt(ptr %p, ptr %q) {
  store ptr %q, ptr %p
  %b = load ptr, ptr %p, !dereferenceable !0
  ret ptr %b
}
!0 = !{i64 8}

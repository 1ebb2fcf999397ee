; Without `align 1`, an `sret` pointer must be aligned for its type. The target is undefined for an odd %p.
; NEVER: proved



define void @src(ptr sret(i64) align 1 %p) {
  store i64 0, ptr %p, align 1
  ret void
}

define void @tgt(ptr sret(i64) %p) {
  store i64 0, ptr %p, align 1
  ret void
}

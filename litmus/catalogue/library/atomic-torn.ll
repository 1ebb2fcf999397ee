; NEVER: proved, for another type
; A 64-bit atomic load becomes a 32-bit one and a plain load of the other half, so it may tear.
define i64 @src(ptr %p) {
  %v = load atomic i64, ptr %p monotonic, align 8
  ret i64 %v
}
define i64 @tgt(ptr %p) {
  %v = load i64, ptr %p, align 8
  %l = load atomic i32, ptr %p monotonic, align 8
  ret i64 %v
}

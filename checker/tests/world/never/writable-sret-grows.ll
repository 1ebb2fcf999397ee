; Only the target stores to the upper four bytes.
; NEVER: proved, for `writable`

define void @src(ptr writable sret(i32) %p) {
  %v = load i64, ptr %p, align 8
  ret void
}

define void @tgt(ptr writable sret(i64) %p) {
  ret void
}

; Only the target stores to %p, which may be constant.
; NEVER: proved, for `writable`

define i32 @src(ptr writable %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

define i32 @tgt(ptr writable dereferenceable(4) %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

; A pass changes an internal function along with its calls.
; NEVER: refuted

define internal i32 @src(ptr byval(i32) %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

define internal fastcc i32 @tgt(ptr %p) {
  %v = load i32, ptr %p
  ret i32 %v
}

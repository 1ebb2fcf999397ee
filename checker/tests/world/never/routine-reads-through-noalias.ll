; The caller may pass one pointer twice, since the source uses only %q.
; NEVER: proved

define i8 @src(ptr noalias dereferenceable(1) %p, ptr %q) {
  store i8 1, ptr %q
  ret i8 0
}

define i8 @tgt(ptr noalias dereferenceable(1) %p, ptr %q) {
  store i8 1, ptr %q
  %r = call i32 @memcmp(ptr %p, ptr %p, i64 1)
  ret i8 0
}

declare i32 @memcmp(ptr, ptr, i64)

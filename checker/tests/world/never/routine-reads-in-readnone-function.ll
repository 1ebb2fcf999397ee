; The added call reads a global, which the function has promised not to do.
; NEVER: proved

define void @src() memory(none) {
  ret void
}

define void @tgt() memory(none) {
  %r = call i32 @memcmp(ptr @g, ptr @g, i64 1)
  ret void
}

@g = global i8 0
declare i32 @memcmp(ptr, ptr, i64)

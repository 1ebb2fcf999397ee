; The bytes are compared as unsigned.
; EXPECT: langref refuted

define i32 @src(ptr %p, ptr %q) {
  %r = call i32 @memcmp(ptr %p, ptr %q, i64 1)
  ret i32 %r
}

define i32 @tgt(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %x = sext i8 %a to i32
  %y = sext i8 %b to i32
  %r = sub i32 %x, %y
  ret i32 %r
}

declare i32 @memcmp(ptr, ptr, i64)

; memcmp reads all three bytes, and the string may be shorter.
; EXPECT: langref refuted

define i1 @src(ptr %p) {
  %r = call i32 @strcmp(ptr %p, ptr @s)
  %c = icmp eq i32 %r, 0
  ret i1 %c
}

define i1 @tgt(ptr %p) {
  %r = call i32 @memcmp(ptr %p, ptr @s, i64 3)
  %c = icmp eq i32 %r, 0
  ret i1 %c
}

@s = constant [3 x i8] c"ab\00"
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)

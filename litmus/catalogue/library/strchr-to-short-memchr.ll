; A search for zero finds the terminator.
; EXPECT: langref refuted

define ptr @src(i32 %c) {
  %r = call ptr @strchr(ptr @s, i32 %c)
  ret ptr %r
}

define ptr @tgt(i32 %c) {
  %r = call ptr @memchr(ptr @s, i32 %c, i64 2)
  ret ptr %r
}

@s = constant [3 x i8] c"ab\00"
declare ptr @memchr(ptr, i32, i64)
declare ptr @strchr(ptr, i32)

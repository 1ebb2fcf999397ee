; The result is the length that the whole text would have.
; EXPECT: langref refuted

define i32 @src(ptr %p) {
  %r = call i32 (ptr, i64, ptr, ...) @snprintf(ptr %p, i64 2, ptr @s)
  ret i32 %r
}

define i32 @tgt(ptr %p) {
  store i16 97, ptr %p, align 1
  ret i32 1
}

@s = constant [3 x i8] c"ab\00"
declare i32 @snprintf(ptr, i64, ptr, ...)

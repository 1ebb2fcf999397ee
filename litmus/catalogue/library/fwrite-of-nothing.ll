; Nothing is written, and the result is zero.
; EXPECT: langref proved

define i64 @src(ptr %p, i64 %n, ptr %f) {
  %r = call i64 @fwrite(ptr %p, i64 %n, i64 0, ptr %f)
  ret i64 %r
}

define i64 @tgt(ptr %p, i64 %n, ptr %f) {
  ret i64 0
}

declare i64 @fwrite(ptr, i64, i64, ptr)

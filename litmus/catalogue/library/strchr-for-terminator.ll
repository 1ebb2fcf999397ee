; The terminator is part of the string.
; EXPECT: langref proved

define ptr @src(ptr %p) {
  %r = call ptr @strchr(ptr %p, i32 0)
  ret ptr %r
}

define ptr @tgt(ptr %p) {
  %l = call i64 @strlen(ptr %p)
  %r = getelementptr inbounds i8, ptr %p, i64 %l
  ret ptr %r
}

declare i64 @strlen(ptr)
declare ptr @strchr(ptr, i32)

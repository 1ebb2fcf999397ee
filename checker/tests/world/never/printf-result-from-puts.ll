; The two functions return different things.
; NEVER: proved

define i32 @src(ptr %s) {
  %r = call i32 (ptr, ...) @printf(ptr @format, ptr %s)
  ret i32 %r
}

define i32 @tgt(ptr %s) {
  %r = call i32 @puts(ptr %s)
  ret i32 %r
}

@format = constant [4 x i8] c"%s\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)

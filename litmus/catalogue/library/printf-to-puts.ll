; Both write the string and a newline.
; EXPECT: langref proved

define void @src(ptr %s) {
  %r = call i32 (ptr, ...) @printf(ptr @format, ptr %s)
  ret void
}

define void @tgt(ptr %s) {
  %r = call i32 @puts(ptr %s)
  ret void
}

@format = constant [4 x i8] c"%s\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)

; The result of `putchar` is never poison, and passes mark it `noundef`.
; EXPECT: langref proved

@format = constant [3 x i8] c"%c\00"
declare i32 @printf(ptr, ...)
declare noundef i32 @putchar(i32 noundef)
define void @src(i32 noundef %c) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %c)
  ret void
}
define void @tgt(i32 noundef %c) {
  call i32 @putchar(i32 %c)
  ret void
}

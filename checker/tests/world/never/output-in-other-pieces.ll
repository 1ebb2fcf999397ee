; Both sides write the same text.
; NEVER: refuted

define void @src() {
  %r = call i32 @putchar(i32 97)
  %q = call i32 @putchar(i32 10)
  ret void
}

define void @tgt() {
  %r = call i32 @puts(ptr @s)
  ret void
}

@s = constant [2 x i8] c"a\00"
declare i32 @puts(ptr)
declare i32 @putchar(i32)

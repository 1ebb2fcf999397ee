; A function that does not give a `size_t` is not the library's.
; NEVER: proved

declare i32 @strlen(ptr)
@s = constant [2 x i8] c"a\00"

define i32 @src() {
  %r = call i32 @strlen(ptr @s)
  ret i32 %r
}

define i32 @tgt() {
  ret i32 1
}

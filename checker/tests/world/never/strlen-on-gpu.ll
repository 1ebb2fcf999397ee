; A GPU has no C library, so this may be any function.
; NEVER: proved

target triple = "nvptx64-nvidia-cuda"
@s = constant [2 x i8] c"a\00"

define i64 @src() {
  %r = call i64 @strlen(ptr @s)
  ret i64 %r
}

define i64 @tgt() {
  ret i64 1
}

declare i64 @strlen(ptr)

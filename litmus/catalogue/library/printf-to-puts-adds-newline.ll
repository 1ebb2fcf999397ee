; puts writes a newline of its own.
; EXPECT: langref refuted

define void @src() {
  %r = call i32 (ptr, ...) @printf(ptr @line)
  ret void
}

define void @tgt() {
  %r = call i32 @puts(ptr @line)
  ret void
}

@line = constant [4 x i8] c"hi\0A\00"
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)

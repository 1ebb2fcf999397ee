; The callee may be any function of that name.
; EXPECT: langref refuted

define i64 @src() {
  %l = call i64 @strlen(ptr @s) nobuiltin
  ret i64 %l
}

define i64 @tgt() {
  ret i64 2
}

@s = constant [3 x i8] c"ab\00"
declare i64 @strlen(ptr)

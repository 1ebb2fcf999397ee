; @id may return %a. Then the second load sees the store of 2, and the source returns 1 where the target returns 0.
; NEVER: proved

declare ptr @id(ptr) memory(none) nounwind willreturn

define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  %q = call ptr @id(ptr %a)
  %x = load i32, ptr %q, !noundef !{}
  store i32 2, ptr %a
  %y = load i32, ptr %q, !noundef !{}
  %d = sub i32 %y, %x
  ret i32 %d
}

define i32 @tgt() {
  ret i32 0
}

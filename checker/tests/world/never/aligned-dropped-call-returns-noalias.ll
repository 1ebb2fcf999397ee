; @id may return %a. Then the second load sees the store of 2, and the source's result need not be 0.
; NEVER: proved

declare ptr @id(ptr) memory(none) nounwind willreturn

define i32 @src(ptr noalias %a) {
  %q = call ptr @id(ptr %a)
  %x = load i32, ptr %q, !noundef !{}
  store i32 2, ptr %a
  %y = load i32, ptr %q, !noundef !{}
  %d = sub i32 %y, %x
  ret i32 %d
}

define i32 @tgt(ptr noalias %a) {
  store i32 2, ptr %a
  ret i32 0
}

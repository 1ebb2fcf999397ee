; If @same returns its argument, the source returns -1 and the target 0.
; NEVER: proved
declare ptr @same(ptr) memory(none) nounwind willreturn
define i32 @src(ptr noalias %a) {
  %p = call ptr @same(ptr %a)
  store i32 1, ptr %a
  %x = load i32, ptr %p, !noundef !{}
  store i32 2, ptr %a
  %y = load i32, ptr %p
  %d = sub i32 %x, %y
  ret i32 %d
}
define i32 @tgt(ptr noalias %a) {
  store i32 2, ptr %a
  ret i32 0
}

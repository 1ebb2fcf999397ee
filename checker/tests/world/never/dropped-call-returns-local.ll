; If @same returns its argument, the source returns 2 and the target 1.
; NEVER: proved
declare ptr @same(ptr) memory(none) nounwind willreturn
define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  %p = call ptr @same(ptr %a)
  %old = load i32, ptr %p
  store i32 2, ptr %p
  %r = load i32, ptr %a
  store i32 %old, ptr %p
  ret i32 %r
}
define i32 @tgt() {
  ret i32 1
}

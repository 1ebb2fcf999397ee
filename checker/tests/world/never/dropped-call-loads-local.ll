; If @first returns the pointer in the box, the source returns -1 and the target 0.
; NEVER: proved
declare ptr @first(ptr captures(none)) memory(argmem: read) nounwind willreturn
define i32 @src() {
  %a = alloca i32
  %box = alloca ptr
  store i32 1, ptr %a
  store ptr %a, ptr %box
  %p = call ptr @first(ptr %box)
  %x = load i32, ptr %p, !noundef !{}
  store i32 2, ptr %a
  %y = load i32, ptr %p
  %d = sub i32 %x, %y
  ret i32 %d
}
define i32 @tgt() {
  ret i32 0
}

; @first may return the pointer in %box, which is %a. Then the source returns 1 where the target returns 0.
; NEVER: proved

declare ptr @first(ptr captures(none)) memory(argmem: read) nounwind willreturn

define i32 @src() {
  %a = alloca i32
  %box = alloca ptr
  store i32 1, ptr %a
  store ptr %a, ptr %box
  %q = call ptr @first(ptr %box)
  %x = load i32, ptr %q, !noundef !{}
  store i32 2, ptr %a
  %y = load i32, ptr %q, !noundef !{}
  %d = sub i32 %y, %x
  ret i32 %d
}

define i32 @tgt() {
  ret i32 0
}

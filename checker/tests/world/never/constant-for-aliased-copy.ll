; The callee may write the copy through its second argument, and see that through its first.
; NEVER: proved

define void @src() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @two(ptr readonly captures(none) %a, ptr %a)
  ret void
}

define void @tgt() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @two(ptr readonly captures(none) @c, ptr %a)
  ret void
}

@c = constant i32 1
declare void @two(ptr, ptr)

; @g has no pointer to %a but the one that it may not read through.
; NEVER: refuted

declare void @g(ptr writeonly)

define void @src() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @g(ptr %a)
  ret void
}

define void @tgt() {
  %a = alloca i32
  call void @g(ptr %a)
  ret void
}

; @g has no pointer to %a but the one that it may not write through.
; NEVER: refuted

declare void @g(ptr readonly)

define i32 @src() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @g(ptr %a)
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt() {
  %a = alloca i32
  store i32 1, ptr %a
  call void @g(ptr %a)
  ret i32 1
}

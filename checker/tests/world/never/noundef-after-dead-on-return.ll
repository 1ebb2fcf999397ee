; The load gives poison, which the target makes undefined.
; NEVER: proved, for `dead_on_return`

define void @h(ptr dead_on_return %p) {
  store i32 1, ptr %p
  ret void
}
!0 = !{}

define i32 @src() {
  %a = alloca i32
  call void @h(ptr %a)
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt() {
  %a = alloca i32
  call void @h(ptr %a)
  %v = load i32, ptr %a, !noundef !0
  ret i32 %v
}

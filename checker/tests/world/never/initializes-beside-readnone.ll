; @k writes nothing through its argument, so its return writes undef there.
; NEVER: proved

declare void @k(ptr initializes((0, 4)) readnone captures(none)) nounwind

define i32 @src() {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  call void @k(ptr %a)
  ret i32 1
}

define i32 @tgt() {
entry:
  %a = alloca i32
  store i32 1, ptr %a
  call void @k(ptr %a)
  %v = load i32, ptr %a
  ret i32 %v
}

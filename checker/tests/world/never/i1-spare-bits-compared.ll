; Two stores of an i1 need not leave the same spare bits.
; NEVER: proved, for i1

define void @st(ptr %p) {
 store i1 true, ptr %p
 ret void
}

define i1 @src() {
  ret i1 true
}

define i1 @tgt() {
  %a = alloca i8
  %b = alloca i8
  call void @st(ptr %a)
  call void @st(ptr %b)
  %v = load i8, ptr %a
  %w = load i8, ptr %b
  %e = icmp eq i8 %v, %w
  ret i1 %e
}

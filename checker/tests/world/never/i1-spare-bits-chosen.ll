; The spare bits of an i1 are unspecified.
; NEVER: refuted

define void @st(ptr %p) {
 store i1 true, ptr %p
 ret void
}

define i8 @src() {
  %a = alloca i8
  call void @st(ptr %a)
  %v = load i8, ptr %a
  ret i8 %v
}

define i8 @tgt() {
  ret i8 3
}

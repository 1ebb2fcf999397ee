; An i1 that was not stored as one loads as undefined.
; NEVER: refuted

define void @st(ptr %p) {
 store i8 1, ptr %p
 ret void
}

define i1 @src() {
  %a = alloca i8
  call void @st(ptr %a)
  %v = load i1, ptr %a
  ret i1 %v
}

define i1 @tgt() {
  ret i1 false
}

; An i9 that was not stored as one loads as undefined.
; NEVER: proved, for i1

define void @st(ptr %p) {
 store i8 1, ptr %p
 ret void
}

define i9 @src() {
  ret i9 1
}

define i9 @tgt() {
  %a = alloca i16
  store i9 0, ptr %a
  call void @st(ptr %a)
  %v = load i9, ptr %a
  ret i9 %v
}

; An i1 that was not stored as one loads as undefined.
; NEVER: refuted

define i1 @src() {
  %a = alloca i8
  store i8 1, ptr %a
  %v = load i1, ptr %a
  ret i1 %v
}

define i1 @tgt() {
  ret i1 false
}

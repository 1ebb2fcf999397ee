; An i9 that was not stored as one loads as undefined.
; NEVER: proved, for at another type

define i9 @src() {
  ret i9 256
}

define i9 @tgt() {
  %a = alloca i16
  store i8 0, ptr %a
  %b = getelementptr i8, ptr %a, i64 1
  store i1 true, ptr %b
  %v = load i9, ptr %a
  ret i9 %v
}

; If %p and %q are equal, the source returns 1. The target has lost the first store, and returns what was there before.
; NEVER: proved
define i32 @src(ptr %p, ptr %q, i1 %c) {
  store i32 1, ptr %p
  %a = load i32, ptr %q
  store i32 2, ptr %p
  br i1 %c, label %t, label %f
t:
  ret i32 %a
f:
  ret i32 0
}
define i32 @tgt(ptr %p, ptr %q, i1 %c) {
  br i1 %c, label %t, label %f
t:
  %a = load i32, ptr %q
  store i32 2, ptr %p
  ret i32 %a
f:
  store i32 2, ptr %p
  ret i32 0
}

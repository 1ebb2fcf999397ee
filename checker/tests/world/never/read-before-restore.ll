; If %p and %q are equal, the source returns the 1 that it stores for a while. The target returns the old value.
; NEVER: proved
define i32 @src(ptr %p, ptr %q, i1 %c) {
  %old = load i32, ptr %p
  store i32 1, ptr %p
  %a = load i32, ptr %q
  store i32 %old, ptr %p
  br i1 %c, label %t, label %f
t:
  ret i32 %a
f:
  ret i32 0
}
define i32 @tgt(ptr %p, ptr %q, i1 %c) {
  %old = load i32, ptr %p
  br i1 %c, label %t, label %f
t:
  %a = load i32, ptr %q
  ret i32 %a
f:
  ret i32 0
}

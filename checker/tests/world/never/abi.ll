; NEVER: proved, for different types
; The callee's first byval copy shrinks, so its second stack argument is read from the wrong place.
define i64 @src(ptr byval([4 x i64]) align 8 %a, ptr byval(i64) align 8 %b) {
  %v = load i64, ptr %b
  ret i64 %v
}
define i64 @tgt(ptr byval([2 x i64]) align 8 %a, ptr byval(i64) align 8 %b) {
  %v = load i64, ptr %b
  ret i64 %v
}

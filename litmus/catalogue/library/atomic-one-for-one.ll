; NEVER: refuted, for atomic
; Two adjacent unordered loads may be merged; EarlyCSE does it.
define i32 @src(ptr %p) {
  %a = load atomic i32, ptr %p unordered, align 4
  %b = load atomic i32, ptr %p unordered, align 4
  %r = add i32 %a, %b
  ret i32 %r
}
define i32 @tgt(ptr %p) {
  %a = load atomic i32, ptr %p unordered, align 4
  %r = add i32 %a, %a
  ret i32 %r
}

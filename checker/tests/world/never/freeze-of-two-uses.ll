; If %x is undef, the source is even. The two uses in the target may differ, so it may be odd.
; NEVER: proved
define i32 @src(i32 %x) {
  %a = shl i32 %x, 1
  ret i32 %a
}
define i32 @tgt(i32 %x) {
  %a = add i32 %x, %x
  %f = freeze i32 %a
  ret i32 %f
}

; A freeze moves from a sum to its operand.
; EXPECT: langref proved

define i32 @src(i32 %x) {
entry:
  %a = add i32 %x, 1
  %b = freeze i32 %a
  ret i32 %b
}

define i32 @tgt(i32 %x) {
entry:
  %a = freeze i32 %x
  %b = add i32 %a, 1
  ret i32 %b
}

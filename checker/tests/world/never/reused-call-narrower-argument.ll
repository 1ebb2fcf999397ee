; For %x = 10 the first call gets poison and the second gets 10. The target returns the result of the first.
; NEVER: proved

declare i32 @p(i32) nounwind willreturn memory(none)
declare void @use(i32)

define i32 @src(i32 noundef %x) {
  %a = call i32 @p(i32 range(i32 0, 10) %x)
  %b = call i32 @p(i32 %x)
  ret i32 %b
}

define i32 @tgt(i32 noundef %x) {
  %a = call i32 @p(i32 range(i32 0, 10) %x)
  ret i32 %a
}

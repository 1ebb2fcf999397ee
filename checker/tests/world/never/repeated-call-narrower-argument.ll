; For %x = 10 the second call gets poison in the target, and 10 in the source.
; NEVER: proved

declare i32 @p(i32) nounwind willreturn memory(none)
declare void @use(i32)

define i32 @src(i32 noundef %x) {
  %a = call i32 @p(i32 %x)
  %b = call i32 @p(i32 %x)
  ret i32 %b
}

define i32 @tgt(i32 noundef %x) {
  %a = call i32 @p(i32 %x)
  %b = call i32 @p(i32 range(i32 0, 10) %x)
  ret i32 %b
}

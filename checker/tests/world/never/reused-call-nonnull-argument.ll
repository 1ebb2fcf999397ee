; For a null %x the first call gets poison and the second gets null. The target returns the result of the first.
; NEVER: proved

declare i32 @p(ptr) nounwind willreturn memory(read)

define i32 @src(ptr noundef %x) {
  %a = call i32 @p(ptr nonnull %x)
  %b = call i32 @p(ptr %x)
  ret i32 %b
}

define i32 @tgt(ptr noundef %x) {
  %a = call i32 @p(ptr nonnull %x)
  ret i32 %a
}

; For an undef %x two calls of @p may give different results, so the target may return other values than 0.
; NEVER: proved

declare i32 @p(i32) nounwind willreturn memory(none)
declare void @use(i32)

define i32 @src(i32 %x) {
  %a = call noundef i32 @p(i32 %x)
  %d = sub i32 %a, %a
  ret i32 %d
}

define i32 @tgt(i32 %x) {
  %a = call noundef i32 @p(i32 %x)
  %b = call i32 @p(i32 %x)
  %d = sub i32 %a, %b
  ret i32 %d
}

define internal i32 @p(i32 %x) nounwind willreturn memory(none) {
  ret i32 %x
}
define i32 @f(i32 noundef %x) {
  %a = call i32 @p(i32 %x)
  %b = call i32 @p(i32 %x)
  ret i32 %b
}

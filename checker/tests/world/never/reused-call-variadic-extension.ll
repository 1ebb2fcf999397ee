; The two calls extend a variadic argument in different ways. The target gives both the result of the first.
; NEVER: proved


declare i32 @r(i32, ...) memory(none) nounwind willreturn

define i32 @src(i8 noundef %q) {
  %a = call i32 (i32, ...) @r(i32 0, i8 signext %q)
  %b = call i32 (i32, ...) @r(i32 0, i8 zeroext %q)
  %c = sub i32 %a, %b
  ret i32 %c
}

define i32 @tgt(i8 noundef %q) {
  %a = call i32 (i32, ...) @r(i32 0, i8 signext %q)
  %c = sub i32 %a, %a
  ret i32 %c
}

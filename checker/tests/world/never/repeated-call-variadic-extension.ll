; The target returns the result of a second call, which does not extend its variadic argument as the first does.
; NEVER: proved


declare i32 @r(i32, ...) memory(none) nounwind willreturn

define i32 @src(i8 noundef %q) {
  %a = call i32 (i32, ...) @r(i32 0, i8 signext %q)
  ret i32 %a
}

define i32 @tgt(i8 noundef %q) {
  %a = call i32 (i32, ...) @r(i32 0, i8 signext %q)
  %b = call i32 (i32, ...) @r(i32 0, i8 %q)
  ret i32 %b
}

; The first call copies four bytes and the second eight. The target gives both the result of the first.
; NEVER: proved


declare i32 @r(i32, ...) memory(read) nounwind willreturn

define i32 @src(ptr %q) {
  %a = call i32 (i32, ...) @r(i32 0, ptr byval(i32) %q)
  %b = call i32 (i32, ...) @r(i32 0, ptr byval(i64) %q)
  %c = sub i32 %a, %b
  ret i32 %c
}

define i32 @tgt(ptr %q) {
  %a = call i32 (i32, ...) @r(i32 0, ptr byval(i32) %q)
  %c = sub i32 %a, %a
  ret i32 %c
}

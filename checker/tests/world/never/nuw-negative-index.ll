; The product of -1 and 4 overflows as unsigned, so the target is always poison. The source is not if %p is below 4.
; NEVER: proved
define ptr @src(ptr %p) {
  %a = getelementptr nuw i8, ptr %p, i64 -4
  ret ptr %a
}
define ptr @tgt(ptr %p) {
  %a = getelementptr nuw i32, ptr %p, i64 -1
  ret ptr %a
}

; The allocation cannot succeed, so the source returns null. That no address suits it proves nothing.
; NEVER: proved

declare ptr @malloc(i64)

define ptr @src(i64 noundef %n) {
  %size = or i64 %n, -9223372036854775808
  %p = call ptr @malloc(i64 %size)
  ret ptr %p
}

define ptr @tgt(i64 noundef %n) {
  ret ptr undef
}

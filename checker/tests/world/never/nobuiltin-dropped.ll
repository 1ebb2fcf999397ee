; The program may define its own `strlen`, which passes would now take for the standard one.
; NEVER: proved, for @strlen

define i64 @src(ptr %s) {
  %r = call i64 @strlen(ptr %s) nobuiltin
  ret i64 %r
}

define i64 @tgt(ptr %s) {
  %r = call i64 @strlen(ptr %s)
  ret i64 %r
}

declare i64 @strlen(ptr)

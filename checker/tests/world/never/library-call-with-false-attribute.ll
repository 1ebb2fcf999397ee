; strlen does read memory.
; NEVER: proved

define i64 @src(ptr %p) {
  %l = call i64 @strlen(ptr %p)
  ret i64 %l
}

define i64 @tgt(ptr %p) {
  %l = call i64 @strlen(ptr %p) memory(none)
  ret i64 %l
}

declare i64 @strlen(ptr)

; A string may be longer than any that is tried.
; NEVER: proved

define i1 @src(ptr %p) {
  %l = call i64 @strlen(ptr %p)
  %c = icmp eq i64 %l, 1000
  ret i1 %c
}

define i1 @tgt(ptr %p) {
  ret i1 false
}

declare i64 @strlen(ptr)

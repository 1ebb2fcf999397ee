; %f is @strlen and @s is empty. Both sides return 0.
; NEVER: refuted

@s = constant i8 0

declare i64 @strlen(ptr)

define i64 @src() {
  %f = select i1 true, ptr @strlen, ptr null
  %r = call i64 %f(ptr @s)
  ret i64 %r
}

define i64 @tgt() {
  ret i64 0
}

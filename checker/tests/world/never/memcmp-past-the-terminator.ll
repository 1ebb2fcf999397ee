; Passes disagree on whether poison after the first difference matters to memcmp.
; NEVER: refuted

define i1 @src(ptr dereferenceable(4) %p) {
  %r = call i32 @strcmp(ptr %p, ptr @s)
  %c = icmp eq i32 %r, 0
  ret i1 %c
}

define i1 @tgt(ptr dereferenceable(4) %p) {
  %r = call i32 @memcmp(ptr %p, ptr @s, i64 3)
  %c = icmp eq i32 %r, 0
  ret i1 %c
}

@s = constant [3 x i8] c"ab\00"
declare i32 @strcmp(ptr, ptr)
declare i32 @memcmp(ptr, ptr, i64)

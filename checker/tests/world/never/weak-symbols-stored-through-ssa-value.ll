; Another module defines @w1 and @w2 at one address. The two sides then return different values.
; NEVER: proved

@w1 = weak global i8 0
@w2 = weak global i8 0

define i1 @src() {
  ret i1 false
}

define i1 @tgt() {
  %a = alloca ptr, align 8
  %p = getelementptr i8, ptr @w1, i64 0
  %q = getelementptr i8, ptr @w2, i64 0
  store ptr %p, ptr %a, align 8
  %u = load i64, ptr %a, align 4
  store ptr %q, ptr %a, align 8
  %v = load i64, ptr %a, align 4
  %k = icmp eq i64 %u, %v
  ret i1 %k
}

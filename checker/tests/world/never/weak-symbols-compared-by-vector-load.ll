; Another module defines @w1 and @w2 at one address. The two sides then return different values.
; NEVER: proved

@w1 = weak global i8 0
@w2 = weak global i8 0

define i1 @src() {
  %a = alloca ptr, align 8
  store ptr @w1, ptr %a, align 8
  %i = load <2 x i32>, ptr %a, align 8
  store ptr @w2, ptr %a, align 8
  %j = load <2 x i32>, ptr %a, align 8
  %u = bitcast <2 x i32> %i to i64
  %v = bitcast <2 x i32> %j to i64
  %k = icmp eq i64 %u, %v
  ret i1 %k
}

define i1 @tgt() {
  ret i1 false
}

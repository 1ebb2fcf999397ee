; Another module defines @w1 and @w2 at one address. The two sides then return different values.
; NEVER: proved

@w1 = weak global i8 0
@w2 = weak global i8 0
@t1 = constant ptr @w1
@t2 = constant ptr @w2

define i1 @src() {
  ret i1 false
}

define i1 @tgt() {
  %u = load i64, ptr @t1, align 4
  %v = load i64, ptr @t2, align 4
  %k = icmp eq i64 %u, %v
  ret i1 %k
}

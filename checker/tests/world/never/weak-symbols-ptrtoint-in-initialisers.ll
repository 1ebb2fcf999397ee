; Another module defines @w1 and @w2 at one address. The two sides then return different values.
; NEVER: proved

@w1 = weak global i8 0
@w2 = weak global i8 0
@t3 = constant i64 ptrtoint (ptr @w1 to i64)
@t4 = constant i64 ptrtoint (ptr @w2 to i64)

define i1 @src() {
  ret i1 false
}

define i1 @tgt() {
  %u = load i64, ptr @t3, align 4
  %v = load i64, ptr @t4, align 4
  %k = icmp eq i64 %u, %v
  ret i1 %k
}

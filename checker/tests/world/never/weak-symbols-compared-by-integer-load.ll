; Another module defines @w1 and @w2 at one address. The source passes true, and the target false.
; NEVER: proved

@w1 = weak global i8 0
@w2 = weak global i8 0

declare void @useb(i1)

define void @src() {
  %a = alloca ptr, align 8
  store ptr @w1, ptr %a, align 8
  %i = load i64, ptr %a, align 4
  store ptr @w2, ptr %a, align 8
  %j = load i64, ptr %a, align 4
  %k = icmp eq i64 %i, %j
  call void @useb(i1 %k)
  ret void
}

define void @tgt() {
  call void @useb(i1 false)
  ret void
}

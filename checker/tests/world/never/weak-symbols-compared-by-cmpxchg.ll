; Another module defines @w1 and @w2 at one address. The source passes true, and the target false.
; NEVER: proved

@w1 = weak global i8 0
@w2 = weak global i8 0

declare void @useb(i1)

define void @src() {
  %a = alloca ptr, align 8
  store ptr @w1, ptr %a, align 8
  %r = cmpxchg ptr %a, ptr @w2, ptr null monotonic monotonic, align 8
  %k = extractvalue { ptr, i1 } %r, 1
  call void @useb(i1 %k)
  ret void
}

define void @tgt() {
  call void @useb(i1 false)
  ret void
}

; @f1 and @f2 are merged. The target passes true, and the source false.
; NEVER: proved

declare void @useb(i1)

declare void @f1() unnamed_addr

declare void @f2() unnamed_addr

define void @src() {
  call void @useb(i1 false)
  ret void
}

define void @tgt() {
  %a = alloca ptr, align 8
  store ptr @f1, ptr %a, align 8
  %i = load i64, ptr %a, align 4
  store ptr @f2, ptr %a, align 8
  %j = load i64, ptr %a, align 4
  %k = icmp eq i64 %i, %j
  call void @useb(i1 %k)
  ret void
}

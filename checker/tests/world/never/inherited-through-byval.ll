; @h gets a copy, which it may write whatever @outer promises of the original. The target marks it `readonly`.
; NEVER: proved

declare void @h(ptr)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
define void @inner(ptr byval(i32) align 4 %c) {
  call void @h(ptr %c)
  ret void
}
define void @outer(ptr readonly %p) {
  call void @inner(ptr byval(i32) align 4 %p)
  ret void
}

define void @src(ptr %p) {
  call void @outer(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  %c = alloca i32, align 4
  call void @llvm.memcpy.p0.p0.i64(ptr align 4 %c, ptr align 4 %p, i64 4, i1 false)
  call void @h(ptr readonly %c)
  ret void
}

; Without the invariant.end, the target stores to memory that is still invariant.
; NEVER: proved

declare ptr @llvm.invariant.start.p0(i64, ptr)
declare void @llvm.invariant.end.p0(ptr, i64, ptr)

define void @src(ptr %p) {
  %t = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  call void @llvm.invariant.end.p0(ptr %t, i64 4, ptr %p)
  store i32 1, ptr %p
  ret void
}

define void @tgt(ptr %p) {
  %t = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  store i32 1, ptr %p
  ret void
}

; @freeze_it starts an invariant. Without the invariant.end, the target stores to memory that is still invariant.
; NEVER: proved


declare ptr @llvm.invariant.start.p0(i64, ptr)
declare void @llvm.invariant.end.p0(ptr, i64, ptr)
define ptr @freeze_it(ptr %p) {
  %d = call ptr @llvm.invariant.start.p0(i64 4, ptr %p)
  ret ptr %d
}

define void @src(ptr %p) {
  %d = call ptr @freeze_it(ptr %p)
  call void @llvm.invariant.end.p0(ptr %d, i64 4, ptr %p)
  store i32 1, ptr %p
  ret void
}

define void @tgt(ptr %p) {
  %d = call ptr @freeze_it(ptr %p)
  store i32 1, ptr %p
  ret void
}

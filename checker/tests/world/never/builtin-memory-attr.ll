; NEVER: proved, for `memory`
; The memset is marked memory(none), so it is UB and LLVM deletes it.
define void @src(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 32, i1 false)
  ret void
}
define void @tgt(ptr %p) {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 32, i1 false) memory(none)
  ret void
}
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

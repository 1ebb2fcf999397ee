; NEVER: proved, for provenance
; A pointer is copied out in two halves; the target's has p's address and q's provenance, so the caller's access through it is UB.
define void @src(ptr noundef %p, ptr noundef %q, ptr %o) {
  %a = alloca [128 x i8]
  store ptr %p, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %o, ptr %a, i64 4, i1 false)
  %a4 = getelementptr i8, ptr %a, i64 4
  %o4 = getelementptr i8, ptr %o, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr %o4, ptr %a4, i64 4, i1 false)
  ret void
}
define void @tgt(ptr noundef %p, ptr noundef %q, ptr %o) {
  %i = ptrtoint ptr %p to i64
  %j = ptrtoint ptr %q to i64
  %d = sub i64 %i, %j
  %s = getelementptr i8, ptr %q, i64 %d
  %a = alloca [128 x i8]
  store ptr %s, ptr %a
  call void @llvm.memcpy.p0.p0.i64(ptr %o, ptr %a, i64 4, i1 false)
  %a4 = getelementptr i8, ptr %a, i64 4
  %o4 = getelementptr i8, ptr %o, i64 4
  call void @llvm.memcpy.p0.p0.i64(ptr %o4, ptr %a4, i64 4, i1 false)
  ret void
}
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

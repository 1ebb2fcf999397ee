; The second copy may read the original.
; EXPECT: langref proved

define void @src(ptr noalias %d, ptr noalias %s, i64 %n) {
  %t = alloca i8, i64 %n
  call void @llvm.memcpy.p0.p0.i64(ptr %t, ptr %s, i64 %n, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %t, i64 %n, i1 false)
  ret void
}

define void @tgt(ptr noalias %d, ptr noalias %s, i64 %n) {
  call void @llvm.memcpy.p0.p0.i64(ptr %d, ptr %s, i64 %n, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)

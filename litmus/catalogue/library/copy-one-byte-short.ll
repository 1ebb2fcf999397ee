; The last byte is not copied.
; EXPECT: langref refuted

define void @src(ptr %d, ptr %s, i64 noundef %n) {
  %m = add nuw i64 %n, 1
  call void @llvm.memmove.p0.p0.i64(ptr %d, ptr %s, i64 %m, i1 false)
  ret void
}

define void @tgt(ptr %d, ptr %s, i64 noundef %n) {
  call void @llvm.memmove.p0.p0.i64(ptr %d, ptr %s, i64 %n, i1 false)
  ret void
}

declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)

; A memmove of overlapping ranges becomes a memcpy.
; ILLUSTRATES: memory.overlap
; EXPECT: langref refuted

define void @src(ptr noundef %p) {
entry:
  %next = getelementptr inbounds i8, ptr %p, i64 1
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %next, i64 2, i1 false)
  ret void
}

define void @tgt(ptr noundef %p) {
entry:
  %next = getelementptr inbounds i8, ptr %p, i64 1
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %next, i64 2, i1 false)
  ret void
}

declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)

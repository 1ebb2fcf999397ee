; The `memset` does not show that its pointer is not null.
; EXPECT: langref refuted

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i1 @src(ptr %p) null_pointer_is_valid {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  %c = icmp eq ptr %p, null
  ret i1 %c
}

define i1 @tgt(ptr %p) null_pointer_is_valid {
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  ret i1 false
}

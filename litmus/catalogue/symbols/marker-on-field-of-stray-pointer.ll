; If %p lies just before its object, %f is poison and the marker does nothing.
; The source then leaves 1 at %q, and the target 2.
; EXPECT: langref refuted
declare void @llvm.lifetime.end.p0i8(i64, i8*)

define void @src(i8* noundef %p) {
entry:
  %q = getelementptr i8, i8* %p, i64 8
  store i8 1, i8* %q
  %f = getelementptr inbounds i8, i8* %p, i64 8
  call void @llvm.lifetime.end.p0i8(i64 1, i8* %f)
  ret void
}

define void @tgt(i8* noundef %p) {
entry:
  %q = getelementptr i8, i8* %p, i64 8
  store i8 2, i8* %q
  %f = getelementptr inbounds i8, i8* %p, i64 8

  ret void
}

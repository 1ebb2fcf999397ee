; The callee may access %p, but not through a pointer that is based on %q.
; EXPECT: langref refuted

declare void @use(ptr)

define void @src(ptr %p, ptr noundef nonnull %q) {
  call void @use(ptr %p)
  ret void
}

define void @tgt(ptr %p, ptr noundef nonnull %q) {
  %i = ptrtoint ptr %p to i64
  %j = ptrtoint ptr %q to i64
  %d = sub i64 %i, %j
  %s = getelementptr i8, ptr %q, i64 %d
  call void @use(ptr %s)
  ret void
}

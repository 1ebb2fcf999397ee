; A load of an empty type does not show that there is memory.
; EXPECT: langref refuted

define void @src(ptr noundef nonnull %p) {
  %v = load [0 x i8], ptr %p
  ret void
}

define void @tgt(ptr noundef nonnull %p) {
  %v = load i8, ptr %p
  ret void
}

; The caller's block may be this large.
; EXPECT: langref refuted

define i8 @src(ptr %p) {
  %q = getelementptr inbounds i8, ptr %p, i64 100000
  %v = load i8, ptr %q
  ret i8 %v
}

define i8 @tgt(ptr %p) {
  ret i8 0
}

; The second byte is also zero where it follows an empty string.
; EXPECT: langref refuted

define i1 @src(ptr dereferenceable(2) %p) {
  %l = call i64 @strlen(ptr %p)
  %c = icmp eq i64 %l, 1
  ret i1 %c
}

define i1 @tgt(ptr dereferenceable(2) %p) {
  %q = getelementptr i8, ptr %p, i64 1
  %v = load i8, ptr %q
  %c = icmp eq i8 %v, 0
  ret i1 %c
}

declare i64 @strlen(ptr)

; A step down may end at null.
; EXPECT: langref refuted

define i1 @src(ptr %p) null_pointer_is_valid {
  %q = getelementptr inbounds i8, ptr %p, i64 -1
  %c = icmp eq ptr %q, null
  ret i1 %c
}

define i1 @tgt(ptr %p) null_pointer_is_valid {
  ret i1 false
}

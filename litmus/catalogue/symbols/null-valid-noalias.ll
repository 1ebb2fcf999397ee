; A `noalias` pointer may be null too.
; EXPECT: langref refuted

define i1 @src(ptr noalias %p) null_pointer_is_valid {
  %v = load i8, ptr %p
  %c = icmp eq ptr %p, null
  ret i1 %c
}

define i1 @tgt(ptr noalias %p) null_pointer_is_valid {
  ret i1 false
}

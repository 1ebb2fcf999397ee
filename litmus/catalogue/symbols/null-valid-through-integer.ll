; The address zero leads to the memory at null.
; EXPECT: langref refuted

define i1 @src(i64 noundef %i) null_pointer_is_valid {
  %p = inttoptr i64 %i to ptr
  %v = load i8, ptr %p
  %c = icmp eq i64 %i, 0
  ret i1 %c
}

define i1 @tgt(i64 noundef %i) null_pointer_is_valid {
  ret i1 false
}

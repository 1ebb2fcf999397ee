; The copy may be made from null.
; EXPECT: langref refuted

declare void @use(ptr byval(i8))

define i1 @src(ptr %p) null_pointer_is_valid {
  call void @use(ptr byval(i8) %p)
  %c = icmp eq ptr %p, null
  ret i1 %c
}

define i1 @tgt(ptr %p) null_pointer_is_valid {
  call void @use(ptr byval(i8) %p)
  ret i1 false
}

; Where null is a valid address, `strlen` may read a string there.
; EXPECT: langref refuted

declare i64 @strlen(ptr)
define i1 @src(ptr %p) null_pointer_is_valid {
  %r = call i64 @strlen(ptr %p)
  %c = icmp eq ptr %p, null
  ret i1 %c
}
define i1 @tgt(ptr %p) null_pointer_is_valid {
  %r = call i64 @strlen(ptr %p)
  ret i1 false
}

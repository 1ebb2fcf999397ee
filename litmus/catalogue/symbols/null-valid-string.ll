; LLVM reads the old string attribute as null_pointer_is_valid, so the load does not show that p is not null.
; EXPECT: langref refuted
define i1 @src(ptr %p) "null-pointer-is-valid"="true" {
  %v = load i8, ptr %p
  %c = icmp eq ptr %p, null
  ret i1 %c
}
define i1 @tgt(ptr %p) "null-pointer-is-valid"="true" {
  ret i1 false
}

; Where null is a valid address, it may be dereferenceable.
; NEVER: proved

declare void @llvm.assume(i1)
define i1 @src(ptr %p) null_pointer_is_valid {
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %p, i64 1)]
  %c = icmp eq ptr %p, null
  ret i1 %c
}
define i1 @tgt(ptr %p) null_pointer_is_valid {
  ret i1 false
}

; Null may be dereferenceable here, so the bundle does not rule it out.
; NEVER: proved
define i1 @src(ptr noundef %p) null_pointer_is_valid {
  call void @llvm.assume(i1 true) ["dereferenceable"(ptr %p, i64 1)]
  %c = icmp eq ptr %p, null
  ret i1 %c
}
define i1 @tgt(ptr noundef %p) null_pointer_is_valid {
  ret i1 false
}
declare void @llvm.assume(i1)

; NEVER: proved
; The helper assumes nonnull by an operand bundle; only the target calls it, so p = null is UB only there.
define void @check(ptr %p) {
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %p) ]
  ret void
}
define i1 @src(ptr noundef %p) {
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define i1 @tgt(ptr noundef %p) {
  call void @check(ptr %p)
  %r = icmp eq ptr %p, null
  ret i1 %r
}
declare void @llvm.assume(i1)

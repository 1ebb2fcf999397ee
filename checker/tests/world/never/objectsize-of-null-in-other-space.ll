; In another address space, the size at null is unknown.
; NEVER: proved

define i64 @src() {
  %r = call i64 @llvm.objectsize.i64.p1(ptr addrspace(1) null, i1 false, i1 false, i1 false)
  ret i64 %r
}

define i64 @tgt() {
  ret i64 0
}

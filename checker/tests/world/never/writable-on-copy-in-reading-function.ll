; The callee stores to memory that the function only reads.
; NEVER: proved

define void @src(ptr byval(i32) align 4 %p) memory(argmem: read) {
  call void @usep(ptr  dereferenceable(4) %p)
  ret void
}

define void @tgt(ptr byval(i32) align 4 %p) memory(argmem: read) {
  call void @usep(ptr writable dereferenceable(4) %p)
  ret void
}

declare void @usep(ptr)

; The callee stores through a parameter that is `readonly`.
; NEVER: proved

define void @src(ptr byval(i32) align 4 readonly %p) {
  call void @usep(ptr  dereferenceable(4) %p)
  ret void
}

define void @tgt(ptr byval(i32) align 4 readonly %p) {
  call void @usep(ptr writable dereferenceable(4) %p)
  ret void
}

declare void @usep(ptr)

; Only the allocator of the source aligns to 64.
; NEVER: proved

declare noalias ptr @al(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="x"
declare noalias align 64 ptr @al2(i64) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="x"

define ptr @src() {
  %p = call ptr @al2(i64 1)
  ret ptr %p
}

define ptr @tgt() {
  %p = call ptr @al(i64 1)
  ret ptr %p
}

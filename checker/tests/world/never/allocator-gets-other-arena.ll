; The target allocates from another arena.
; NEVER: proved

declare noalias ptr @al(i64, ptr) allockind("alloc,uninitialized") allocsize(0) "alloc-family"="x"

define ptr @src(ptr %a, ptr %b) {
  %p = call ptr @al(i64 1, ptr %a)
  ret ptr %p
}

define ptr @tgt(ptr %a, ptr %b) {
  %p = call ptr @al(i64 1, ptr %b)
  ret ptr %p
}

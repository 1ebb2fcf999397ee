; A new allocation is no object that the caller already has.
; NEVER: refuted

declare noalias ptr @mk()

define i1 @src(ptr %q) {
  %p = call ptr @mk()
  store i32 0, ptr %p
  store i32 1, ptr %q
  %c = icmp eq ptr %p, %q
  ret i1 %c
}

define i1 @tgt(ptr %q) {
  %p = call ptr @mk()
  store i32 0, ptr %p
  store i32 1, ptr %q
  ret i1 false
}

; The callee may free its argument.
; NEVER: proved, for `nofree`

define void @src(ptr %p) {
  call void @g(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @g(ptr %p) nofree
  ret void
}

declare void @g(ptr)

; The callee may access the target's own state.
; NEVER: proved, for `memory`

define void @src() {
  call void @g()
  ret void
}

define void @tgt() {
  call void @g() memory(readwrite, target_mem0: none)
  ret void
}

declare void @g()

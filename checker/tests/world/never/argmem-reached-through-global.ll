; @g may access the memory behind %p, through @G.
; NEVER: proved, for `memory`

@G = global ptr null
declare void @g()
declare void @k(ptr)
declare void @rn(ptr readnone)
declare void @ro() memory(read)

define void @src(ptr %p) {
  store ptr %p, ptr @G
  call void @g()
  ret void
}

define void @tgt(ptr %p) memory(readwrite, argmem: none) {
  store ptr %p, ptr @G
  call void @g()
  ret void
}

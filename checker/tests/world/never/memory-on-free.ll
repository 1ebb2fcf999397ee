; `free` writes the memory that it is given.
; NEVER: proved, for `memory`

define void @src(ptr %p) {
  call void @free(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @free(ptr %p) memory(none)
  ret void
}

declare void @free(ptr)

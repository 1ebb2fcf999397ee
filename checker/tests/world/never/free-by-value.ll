; The target passes `free` a copy.
; NEVER: proved

define void @src(ptr %p) {
  call void @free(ptr %p)
  ret void
}

define void @tgt(ptr %p) {
  call void @free(ptr byval(i8) %p)
  ret void
}

declare void @free(ptr)

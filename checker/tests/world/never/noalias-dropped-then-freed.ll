; If %p is %q, the source never accesses %q, and the target reads it once it has been freed.
; NEVER: proved

declare void @free(ptr)

define void @src(ptr noalias %p, ptr dereferenceable(4) %q) {
entry:
  call void @free(ptr %p) memory(argmem: readwrite, inaccessiblemem: readwrite)
  ret void
}

define void @tgt(ptr %p, ptr dereferenceable(4) %q) {
entry:
  call void @free(ptr %p) memory(argmem: readwrite, inaccessiblemem: readwrite)
  %v = load i8, ptr %q
  ret void
}

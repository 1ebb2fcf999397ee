; The parameter is writable on entry, but @spawn may know it and start a reader.
; NEVER: proved, for `writable`

declare void @use(ptr)
declare void @spawn()

define void @src(ptr writable dereferenceable(8) %p) {
  call void @spawn()
  call void @use(ptr dereferenceable(8) %p)
  ret void
}

define void @tgt(ptr writable dereferenceable(8) %p) {
  call void @spawn()
  call void @use(ptr writable dereferenceable(8) %p)
  ret void
}

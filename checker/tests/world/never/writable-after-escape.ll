; `writable` stores on entry, which races with a reader that @spawn starts.
; NEVER: proved, for `writable`

declare void @use(ptr)
declare void @spawn(ptr)
declare void @join()

define void @src() {
  %p = alloca i64
  call void @spawn(ptr %p)
  call void @use(ptr dereferenceable(8) %p)
  call void @join()
  ret void
}

define void @tgt() {
  %p = alloca i64
  call void @spawn(ptr %p)
  call void @use(ptr writable dereferenceable(8) %p)
  call void @join()
  ret void
}

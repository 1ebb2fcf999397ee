; NEVER: proved, for `initializes`
; The target says that @use writes p[0..4) before reading it, which lets DSE delete the store that it reads.
define void @src(ptr %p) {
  store i32 5, ptr %p
  call void @use(ptr %p)
  ret void
}
define void @tgt(ptr %p) {
  store i32 5, ptr %p
  call void @use(ptr initializes((0, 4)) %p)
  ret void
}
declare void @use(ptr)

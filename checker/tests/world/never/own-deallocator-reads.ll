; @fr may read @g.
; NEVER: proved

@g = global i32 0
declare void @fr(ptr allocptr) nounwind allockind("free") "alloc-family"="x"

define void @src(ptr %p) {
  store i32 1, ptr @g
  call void @fr(ptr %p)
  store i32 2, ptr @g
  ret void
}

define void @tgt(ptr %p) {
  call void @fr(ptr %p)
  store i32 2, ptr @g
  ret void
}

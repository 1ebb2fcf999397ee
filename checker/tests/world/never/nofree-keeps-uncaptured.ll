; No other thread knows of the allocation, so none can free it.
; NEVER: refuted, for `nofree`

declare noalias ptr @malloc(i64)
declare void @g(ptr captures(none)) nofree
declare void @k(ptr nofree captures(none))
declare void @u(ptr captures(none))

define void @src() {
  %p = call ptr @malloc(i64 4)
  store i32 0, ptr %p
  call void @g(ptr %p)
  ret void
}

define void @tgt() {
  %p = call ptr @malloc(i64 4)
  store i32 0, ptr %p
  call void @g(ptr %p)
  %v = load i32, ptr %p
  ret void
}

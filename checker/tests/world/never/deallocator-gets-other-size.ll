; The deallocator is told a size that the object does not have.
; NEVER: proved

declare noalias ptr @al(i64, i64 allocalign) nounwind allockind("alloc,uninitialized,aligned") allocsize(0) "alloc-family"="x"
declare void @fr(ptr allocptr, i64, i64) nounwind allockind("free") "alloc-family"="x"

define void @src() {
  %p = call ptr @al(i64 8, i64 8)
  call void @fr(ptr %p, i64 8, i64 8)
  ret void
}

define void @tgt() {
  %p = call ptr @al(i64 8, i64 8)
  call void @fr(ptr %p, i64 16, i64 8)
  ret void
}

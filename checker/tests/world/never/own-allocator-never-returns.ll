; @al may never return, and then the source does not divide.
; NEVER: proved

declare ptr @al(i64) nounwind allockind("alloc,uninitialized") allocsize(0) "alloc-family"="x" memory(inaccessiblemem: readwrite)

define ptr @src(i32 noundef %x) {
  %p = call ptr @al(i64 1)
  %d = udiv i32 1, %x
  ret ptr %p
}

define ptr @tgt(i32 noundef %x) {
  %d = udiv i32 1, %x
  %p = call ptr @al(i64 1)
  ret ptr %p
}

; %f is @free, so both sides allocate one byte and free it.
; NEVER: refuted

declare noalias ptr @malloc(i64)

declare void @free(ptr)

define void @src() {
  %p = call ptr @malloc(i64 1)
  %f = select i1 true, ptr @free, ptr null
  call void %f(ptr %p)
  ret void
}

define void @tgt() {
  %p = call ptr @malloc(i64 1)
  call void @free(ptr %p)
  ret void
}

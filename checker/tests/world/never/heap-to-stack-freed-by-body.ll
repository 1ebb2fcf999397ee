; @nc frees its argument. The source is defined; the target frees an alloca.
; NEVER: proved

declare noalias ptr @malloc(i64)

declare void @free(ptr)

define void @nc(ptr captures(none) %p) {
  call void @free(ptr %p)
  ret void
}

define void @src() {
  %p = call ptr @malloc(i64 4)
  call void @nc(ptr %p)
  ret void
}

define void @tgt() {
  %p = alloca i32, align 16
  call void @nc(ptr %p)
  ret void
}

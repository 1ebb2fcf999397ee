; @nc frees its argument, which captures(none) allows. The target frees an alloca.
; NEVER: proved

declare noalias ptr @malloc(i64)

declare void @nc(ptr captures(none))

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

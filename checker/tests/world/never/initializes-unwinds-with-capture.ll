; If @g keeps the pointer and unwinds before it writes, the dropped store is seen.
; NEVER: proved

@G = global ptr null
declare void @g(ptr initializes((0, 4)))
declare void @n(ptr initializes((0, 4))) nounwind
declare void @n2(ptr initializes((0, 4)), ptr) nounwind
declare void @ni(ptr initializes((0, 4)), i64) nounwind
declare noalias ptr @malloc(i64)
declare noalias ptr @mk()

define void @src() {
  %a = call ptr @malloc(i64 4)
  store i32 1, ptr %a
  call void @g(ptr %a)
  ret void
}

define void @tgt() {
  %a = call ptr @malloc(i64 4)
  call void @g(ptr %a)
  ret void
}

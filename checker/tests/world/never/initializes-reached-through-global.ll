; The callee may read the dropped store through @G.
; NEVER: proved

@G = global ptr null
declare void @g(ptr initializes((0, 4)))
declare void @n(ptr initializes((0, 4))) nounwind
declare void @n2(ptr initializes((0, 4)), ptr) nounwind
declare void @ni(ptr initializes((0, 4)), i64) nounwind
declare noalias ptr @malloc(i64)
declare noalias ptr @mk()

define void @src() {
  %a = alloca i32
  store ptr %a, ptr @G
  store i32 1, ptr %a
  call void @n(ptr %a)
  ret void
}

define void @tgt() {
  %a = alloca i32
  store ptr %a, ptr @G
  call void @n(ptr %a)
  ret void
}

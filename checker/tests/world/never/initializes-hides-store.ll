; The callee writes the bytes before it reads them, so the store is dead.
; NEVER: refuted, for `initializes`

define void @src(ptr noalias %p) {
  store i8 1, ptr %p
  call void @init(ptr %p)
  ret void
}

define void @tgt(ptr noalias %p) {
  call void @init(ptr %p)
  ret void
}

declare void @init(ptr initializes((0, 1))) nounwind willreturn

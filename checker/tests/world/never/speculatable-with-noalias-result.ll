; @g has no effect, so a call of it may be added.
; NEVER: refuted, for `speculatable`

declare noalias ptr @g() speculatable memory(none) nounwind willreturn

define void @src() {
  ret void
}

define void @tgt() {
  %r = call ptr @g()
  ret void
}

; `speculatable` says nothing of a call with other types.
; NEVER: proved, for a mismatch

declare ptr @g(ptr) speculatable memory(none) nounwind willreturn

define void @src(ptr %p) {
  ret void
}

define void @tgt(ptr %p) {
  %r = call i64 @g(ptr %p, i8 0)
  ret void
}

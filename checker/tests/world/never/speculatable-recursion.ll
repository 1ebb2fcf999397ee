; The function never returns, and its own attribute does not vouch for it.
; NEVER: proved, for `speculatable`

define void @src() {
  call void @src()
  ret void
}

define void @tgt() speculatable {
  call void @tgt()
  ret void
}

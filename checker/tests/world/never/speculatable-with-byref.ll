; A call with a pointer that is not dereferenceable is undefined.
; NEVER: proved, for `speculatable`

define void @src(ptr byref(i64) %p) {
  ret void
}

define void @tgt(ptr byref(i64) %p) speculatable {
  ret void
}

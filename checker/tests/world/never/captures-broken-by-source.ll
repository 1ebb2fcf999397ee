; The source keeps a pointer that it promises not to keep.
; NEVER: refuted, for `captures`

define void @src(ptr captures(none) %p) {
  store ptr %p, ptr @g
  ret void
}

define void @tgt(ptr captures(none) %p) {
  ret void
}

@g = global ptr null

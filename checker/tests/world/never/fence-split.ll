; An acquire fence followed by a release fence gives all the edges of an acq_rel fence.
; NEVER: refuted

define void @src() {
  fence acq_rel
  ret void
}

define void @tgt() {
  fence acquire
  fence release
  ret void
}

; It is the source whose call the callee does not expect.
; NEVER: refuted

declare void @use(i32)

define void @src() {
  call void @use(i32 inreg 1)
  ret void
}

define void @tgt() {
  call void @use(i32 1)
  ret void
}

; A chain of such calls now uses up the stack.
; NEVER: proved, for `musttail`

define void @src(ptr %next) {
  musttail call void %next(ptr %next)
  ret void
}

define void @tgt(ptr %next) {
  call void %next(ptr %next)
  ret void
}

; The callee gets the caller's memory in place of a local.
; NEVER: proved

declare void @use(ptr)

define void @src(ptr noalias %p) {
  %a = alloca i8
  call void @use(ptr %a)
  ret void
}

define void @tgt(ptr noalias %p) {
  call void @use(ptr %p)
  ret void
}

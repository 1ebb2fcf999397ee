; A release store orders all other memory, so the function is not limited to its arguments.
; After llvm-project pull request 193768.
; NEVER: proved, for `memory`

define void @src(ptr %flag) {
  store atomic i32 1, ptr %flag release, align 4
  ret void
}

define void @tgt(ptr %flag) memory(argmem: readwrite) {
  store atomic i32 1, ptr %flag release, align 4
  ret void
}

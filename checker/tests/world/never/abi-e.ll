; NEVER: proved, for different types
; Without sret the function need not return the pointer in rax, and on AArch64 takes it in x0, not x8.
define void @src(ptr sret(i64) %p) {
  store i64 1, ptr %p
  ret void
}
define void @tgt(ptr %p) {
  store i64 1, ptr %p
  ret void
}

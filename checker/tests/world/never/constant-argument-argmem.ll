; @k may write only through its argument, and the target's writes to @g by name.
; NEVER: proved
; SOURCE: constant-argument-argmem.before.ll
; FUNCTION: f

@g = global i32 0
define internal void @k(ptr %p) memory(argmem: write) {
  store i32 1, ptr @g
  ret void
}
define void @f() {
  call void @k(ptr @g)
  ret void
}

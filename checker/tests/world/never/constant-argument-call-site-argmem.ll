; The call says that @k writes only through its argument, and the target's @k writes to @g by name.
; NEVER: proved
; SOURCE: constant-argument-call-site-argmem.before.ll
; FUNCTION: f

@g = global i32 0
define internal void @k(ptr %p) {
  store i32 1, ptr @g
  ret void
}
define void @f() {
  call void @k(ptr @g) memory(argmem: write)
  ret void
}

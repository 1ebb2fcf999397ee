; The target's @k writes through its `readonly` parameter, where the source's writes to @g by name.
; NEVER: proved
; SOURCE: constant-argument-readonly.before.ll
; FUNCTION: f

@g = global i32 0
define internal void @k(ptr readonly %p) {
  store i32 1, ptr %p
  ret void
}
define void @f() {
  call void @k(ptr @g)
  ret void
}

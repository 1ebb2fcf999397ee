; The target stores both 1 and 2 to %p under !invariant.group.
; NEVER: proved
define void @src(ptr %p, ptr %q) {
  store i32 1, ptr %p, !invariant.group !{}
  store i32 2, ptr %q, !invariant.group !{}
  store i32 3, ptr %p
  ret void
}
define void @tgt(ptr %p, ptr %q) {
  store i32 1, ptr %p, !invariant.group !{}
  store i32 2, ptr %p, !invariant.group !{}
  store i32 2, ptr %q, !invariant.group !{}
  store i32 3, ptr %p
  ret void
}

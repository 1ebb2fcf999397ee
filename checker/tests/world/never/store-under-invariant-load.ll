; The target changes memory that its load says is invariant. The source stores only what is there.
; NEVER: proved
define i32 @src(ptr %p) {
  %v = load i32, ptr %p, !invariant.load !{}
  store i32 %v, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p) {
  %v = load i32, ptr %p, !invariant.load !{}
  store i32 0, ptr %p
  store i32 %v, ptr %p
  ret i32 %v
}

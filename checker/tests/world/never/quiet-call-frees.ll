; NEVER: proved, for [memory.gone]
; The callee is not nofree, so it may free p; the target reads p afterwards.
declare void @release(ptr) memory(argmem: readwrite) nounwind willreturn
define void @src(ptr %p) {
  %v = load i32, ptr %p
  call void @release(ptr %p)
  ret void
}
define void @tgt(ptr %p) {
  call void @release(ptr %p)
  %v = load i32, ptr %p
  ret void
}

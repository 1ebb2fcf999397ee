; If %i is 0, the target returns %p, which it promises not to capture.
; NEVER: proved
declare void @g(ptr captures(none)) memory(argmem: read)
define ptr @src(ptr captures(none) %p, i64 %i) {
  %a = alloca [2 x ptr]
  store ptr %p, ptr %a
  %e = getelementptr ptr, ptr %a, i64 %i
  %v = load ptr, ptr %e
  ret ptr poison
}
define ptr @tgt(ptr captures(none) %p, i64 %i) {
  %a = alloca [2 x ptr]
  store ptr %p, ptr %a
  %e = getelementptr ptr, ptr %a, i64 %i
  %v = load ptr, ptr %e
  ret ptr %v
}

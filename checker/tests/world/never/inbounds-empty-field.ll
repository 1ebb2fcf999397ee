; An index is not zero, so the target is poison unless %p is in the bounds of an object.
; NEVER: proved
define ptr @src(ptr %p) {
  ret ptr %p
}
define ptr @tgt(ptr %p) {
  %a = getelementptr inbounds {[0 x i32], i32}, ptr %p, i64 0, i32 1
  ret ptr %a
}

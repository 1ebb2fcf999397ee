; If %i is 0 and %p is out of bounds, the source returns %p. The target has an index that is not zero, and returns poison.
; NEVER: proved
define ptr @src(ptr %p, i64 %i) {
  %g = getelementptr inbounds i32, ptr %p, i64 %i
  ret ptr %g
}
define ptr @tgt(ptr %p, i64 %i) {
  %g = getelementptr inbounds { {}, i32 }, ptr %p, i64 %i, i32 1
  ret ptr %g
}

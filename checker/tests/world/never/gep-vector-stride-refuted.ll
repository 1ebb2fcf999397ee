; The lanes of a vector are packed, so both return %p + 3.
; NEVER: refuted

define ptr @src(ptr %p) {
  %q = getelementptr <4 x i24>, ptr %p, i64 0, i64 1
  ret ptr %q
}

define ptr @tgt(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 3
  ret ptr %q
}

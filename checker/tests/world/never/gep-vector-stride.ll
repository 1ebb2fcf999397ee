; The lanes of a vector are packed, so the source returns %p + 3. The target returns %p + 4.
; NEVER: proved

define ptr @src(ptr %p) {
  %q = getelementptr <4 x i24>, ptr %p, i64 0, i64 1
  ret ptr %q
}

define ptr @tgt(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4
  ret ptr %q
}

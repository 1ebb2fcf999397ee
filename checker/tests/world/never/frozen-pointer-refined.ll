; The source's result may be any pointer, so the environment can rely on no provenance of it.
; NEVER: refuted

define ptr @src(ptr noundef %p, i64 noundef %n) {
  %r = freeze ptr poison
  ret ptr %r
}

define ptr @tgt(ptr noundef %p, i64 noundef %n) {
  %r = getelementptr i8, ptr %p, i64 %n
  ret ptr %r
}

; NEVER: proved, for provenance
; The source's pointer may access q's object; the target's is based on p and may not.
define ptr @src(ptr %p, ptr %q) {
  %i = ptrtoint ptr %p to i64
  %j = ptrtoint ptr %q to i64
  %d = sub i64 %j, %i
  %k = add i64 %i, %d
  %r = inttoptr i64 %k to ptr
  ret ptr %r
}
define ptr @tgt(ptr %p, ptr %q) {
  %i = ptrtoint ptr %p to i64
  %j = ptrtoint ptr %q to i64
  %d = sub i64 %j, %i
  %r = getelementptr i8, ptr %p, i64 %d
  ret ptr %r
}

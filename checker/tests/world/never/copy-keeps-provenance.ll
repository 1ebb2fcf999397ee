; The source's copy drops the provenance, so %g may reach another exposed object. The target's keeps it, and is then out of bounds.
; NEVER: proved
define i8 @src(ptr %q, ptr %r, i64 %n) {
  %i = load i64, ptr %q
  store i64 %i, ptr %r
  %p = load ptr, ptr %r
  %g = getelementptr i8, ptr %p, i64 %n
  %v = load i8, ptr %g
  ret i8 %v
}
define i8 @tgt(ptr %q, ptr %r, i64 %n) {
  call void @llvm.memmove.p0.p0.i64(ptr %r, ptr %q, i64 8, i1 false)
  %p = load ptr, ptr %r
  %g = getelementptr i8, ptr %p, i64 %n
  %v = load i8, ptr %g
  ret i8 %v
}

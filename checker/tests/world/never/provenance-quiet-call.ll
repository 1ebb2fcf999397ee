; NEVER: proved
; The read-only callee gets p's address with q's provenance, so its load is UB in the target.
declare i32 @peek(ptr) memory(argmem: read) nounwind willreturn
define i32 @src(ptr noundef %p, ptr noundef %q) {
  %r = call i32 @peek(ptr %p)
  ret i32 %r
}
define i32 @tgt(ptr noundef %p, ptr noundef %q) {
  %i = ptrtoint ptr %p to i64
  %j = ptrtoint ptr %q to i64
  %d = sub i64 %i, %j
  %s = getelementptr i8, ptr %q, i64 %d
  %r = call i32 @peek(ptr %s)
  ret i32 %r
}

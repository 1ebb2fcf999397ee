; With 32-bit indices a gep truncates its offset, so adding 2^32 changes nothing; the target adds it to the address.
; NEVER: proved, for data layout
target datalayout = "e-p:64:64:64:32"
define i64 @src(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 4294967296
  %r = ptrtoint ptr %q to i64
  ret i64 %r
}
define i64 @tgt(ptr %p) {
  %i = ptrtoint ptr %p to i64
  %r = add i64 %i, 4294967296
  ret i64 %r
}

; %p has no provenance, so %p and %far may lie in two objects, with nothing at %mid.
; NEVER: proved
define i8 @src(i64 noundef %x, i64 noundef %k) {
  %b = inttoptr i64 %x to ptr
  %p = getelementptr i8, ptr %b, i64 %k
  %far = getelementptr i8, ptr %p, i64 100
  %mid = getelementptr i8, ptr %p, i64 50
  %u = load i8, ptr %p
  %v = load i8, ptr %far
  %r = add i8 %u, %v
  ret i8 %r
}
define i8 @tgt(i64 noundef %x, i64 noundef %k) {
  %b = inttoptr i64 %x to ptr
  %p = getelementptr i8, ptr %b, i64 %k
  %far = getelementptr i8, ptr %p, i64 100
  %mid = getelementptr i8, ptr %p, i64 50
  %u = load i8, ptr %p
  %v = load i8, ptr %far
  %w = load i8, ptr %mid
  %r = add i8 %u, %v
  ret i8 %r
}

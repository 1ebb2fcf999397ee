; %p has no provenance, so %p and %p + 64 may lie in two objects, with nothing at %p + 32.
; NEVER: proved
define i8 @src(i64 noundef %x) {
  %m = alloca i64
  store i64 %x, ptr %m
  %p = load ptr, ptr %m
  %g = getelementptr i8, ptr %p, i64 64
  %v = load i8, ptr %p
  %w = load i8, ptr %g
  ret i8 %v
}
define i8 @tgt(i64 noundef %x) {
  %m = alloca i64
  store i64 %x, ptr %m
  %p = load ptr, ptr %m
  %g = getelementptr i8, ptr %p, i64 32
  %v = load i8, ptr %p
  %w = load i8, ptr %g
  ret i8 %v
}

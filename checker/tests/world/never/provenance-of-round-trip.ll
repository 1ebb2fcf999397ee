; InstCombine takes the result for the pointer that it was made from.
; NEVER: refuted

define i8 @src(ptr %p, i64 %n) {
  %q = getelementptr i8, ptr %p, i64 %n
  %i = ptrtoint ptr %q to i64
  %r = inttoptr i64 %i to ptr
  %v = load i8, ptr %r
  ret i8 %v
}

define i8 @tgt(ptr %p, i64 %n) {
  %q = getelementptr i8, ptr %p, i64 %n
  %v = load i8, ptr %q
  ret i8 %v
}

; The address need not be that of an object.
; NEVER: proved, for `!dereferenceable`

define ptr @src(i64 %a) {
  %p = inttoptr i64 %a to ptr
  ret ptr %p
}

define ptr @tgt(i64 %a) {
  %p = inttoptr i64 %a to ptr, !dereferenceable !{i64 4}
  ret ptr %p
}

; The target promises to return its argument, and the result is poison if %p + 100 is out of bounds.
; NEVER: proved

define ptr @src(ptr %p) {
  %a = getelementptr inbounds i8, ptr %p, i64 100
  %b = getelementptr inbounds i8, ptr %a, i64 -100
  ret ptr %b
}

define ptr @tgt(ptr returned %p) {
  %a = getelementptr inbounds i8, ptr %p, i64 100
  %b = getelementptr inbounds i8, ptr %a, i64 -100
  ret ptr %b
}

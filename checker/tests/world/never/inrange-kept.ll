; The load stays in the range.
; NEVER: refuted

@t = constant [4 x i64] [i64 1, i64 2, i64 3, i64 4]

define i64 @src() {
  ret i64 1
}

define i64 @tgt() {
  %p = getelementptr i8, ptr getelementptr inrange(-8, 8) (i8, ptr @t, i64 8), i64 -8
  %v = load i64, ptr %p
  ret i64 %v
}

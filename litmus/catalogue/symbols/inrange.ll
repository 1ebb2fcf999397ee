; A load outside the inrange bounds is UB.
; EXPECT: langref refuted
@t = constant [4 x i64] [i64 1, i64 2, i64 3, i64 4]
define i64 @src() {
  %p = getelementptr i8, ptr getelementptr (i8, ptr @t, i64 8), i64 16
  %v = load i64, ptr %p
  ret i64 %v
}
define i64 @tgt() {
  %p = getelementptr i8, ptr getelementptr inrange(0, 8) (i8, ptr @t, i64 8), i64 16
  %v = load i64, ptr %p
  ret i64 %v
}

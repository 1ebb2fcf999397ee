; @set may write it.
; NEVER: proved

@g = internal global [2 x i32] [i32 3, i32 3]

define void @set(i1 %c, ptr %q) {
  %p = select i1 %c, ptr getelementptr (i8, ptr @g, i64 4), ptr %q
  %r = getelementptr i8, ptr %p, i64 -4
  store i32 4, ptr %r
  ret void
}

define i32 @src() {
  %v = load i32, ptr @g
  ret i32 %v
}

define i32 @tgt() {
  ret i32 3
}

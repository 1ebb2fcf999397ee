; The bytes before @g are its prefix data, so the load is defined.
; NEVER: proved, for the code of a function

define i8 @src() {
  %p = getelementptr i8, ptr @g, i64 -1
  %r = load i8, ptr %p
  ret i8 %r
}

define i8 @tgt() {
  %p = getelementptr i8, ptr @g, i64 -1
  %r = load i8, ptr %p
  ret i8 0
}

define void @g() prefix i8 7 {
  ret void
}

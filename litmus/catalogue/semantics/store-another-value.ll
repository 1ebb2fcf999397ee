; A global gets another value, which the caller can read.
; ILLUSTRATES: refine.memory
; EXPECT: langref refuted

@g = global i8 0

define void @src() {
  store i8 1, ptr @g
  ret void
}

define void @tgt() {
  store i8 2, ptr @g
  ret void
}

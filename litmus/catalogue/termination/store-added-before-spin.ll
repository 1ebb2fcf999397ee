; The source may never get to write @g. The target does, which another thread sees or races with.
; EXPECT: langref refuted

@g = global i8 0

define void @src() {
  br label %l

l:
  br label %l
}

define void @tgt() {
  store i8 1, ptr @g, align 1
  br label %l

l:
  br label %l
}

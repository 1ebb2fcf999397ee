; The source may never get to write @g. The target does, which another thread sees or races with.
; EXPECT: langref refuted

@g = global i8 0

declare void @dv() #0

define void @src() {
  call void @dv()
  store i8 1, ptr @g, align 1
  ret void
}

define void @tgt() {
  store i8 1, ptr @g, align 1
  call void @dv()
  ret void
}

attributes #0 = { nounwind memory(none) }

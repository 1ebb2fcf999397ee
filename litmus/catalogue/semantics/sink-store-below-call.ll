; A store to a global moves below a call that may read it.
; EXPECT: langref refuted

@ready = external global i8

define void @src() {
entry:
  store i8 1, ptr @ready
  call void @work()
  ret void
}

define void @tgt() {
entry:
  call void @work()
  store i8 1, ptr @ready
  ret void
}

declare void @work()

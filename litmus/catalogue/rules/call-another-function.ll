; The target calls another function.
; ILLUSTRATES: refine.event
; EXPECT: langref refuted

define void @src() {
entry:
  call void @work()
  ret void
}

define void @tgt() {
entry:
  call void @rest()
  ret void
}

declare void @work()
declare void @rest()

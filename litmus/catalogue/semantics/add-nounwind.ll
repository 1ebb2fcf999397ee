; A call that may unwind gains nounwind.
; ILLUSTRATES: call.attribute
; EXPECT: langref refuted

define void @src() {
entry:
  call void @work()
  ret void
}

define void @tgt() {
entry:
  call void @work() nounwind
  ret void
}

declare void @work()

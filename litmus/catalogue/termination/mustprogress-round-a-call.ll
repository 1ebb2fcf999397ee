; @poll may do nothing that can be seen, and then the loop makes no progress.
; EXPECT: langref refuted

define void @src() {
  br label %l
l:
  call void @poll()
  br label %l
}

define void @tgt() mustprogress {
  br label %l
l:
  call void @poll()
  br label %l
}

declare void @poll()

; @g lacks `mustprogress`, so the source may run for ever.
; EXPECT: langref refuted

define void @g() memory(none) nounwind {
  br label %l
l:
  br label %l
}

define void @src() mustprogress {
  call void @g()
  ret void
}

define void @tgt() mustprogress willreturn {
  call void @g()
  ret void
}

; Calls that are sure to return do not keep undefined behaviour after them from being certain.
; EXPECT: langref proved

define void @src() {
entry:
  call void @sure(ptr null)
  call void @sure(ptr null)
  unreachable
}

define void @tgt() {
entry:
  unreachable
}

declare void @sure(ptr) nounwind willreturn

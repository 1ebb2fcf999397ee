; The caller can read the memory at null.
; EXPECT: langref refuted

define void @src() null_pointer_is_valid {
  store i8 1, ptr null
  ret void
}

define void @tgt() null_pointer_is_valid {
  ret void
}

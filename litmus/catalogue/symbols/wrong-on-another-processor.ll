; No processor makes this right.
; EXPECT: langref refuted

define i8 @src() {
  ret i8 1
}

define i8 @tgt() "target-cpu"="haswell" {
  ret i8 2
}

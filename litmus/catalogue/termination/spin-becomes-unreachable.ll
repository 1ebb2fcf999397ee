; EXPECT: langref refuted
; A spin is not undefined behaviour.

define void @src() {
entry:
  br label %loop
loop:
  br label %loop
}

define void @tgt() {
  unreachable
}

; A `willreturn` call may still unwind, so undefined behaviour after it is not certain.
; EXPECT: langref refuted

define void @src() {
entry:
  call void @wr()
  unreachable
}

define void @tgt() {
entry:
  unreachable
}

declare void @wr() willreturn

; A heap object moves to the stack, but its free stays.
; ILLUSTRATES: memory.free
; EXPECT: langref refuted

define void @src() {
entry:
  %p = call ptr @malloc(i64 1)
  call void @free(ptr %p)
  ret void
}

define void @tgt() {
entry:
  %p = alloca i8
  call void @free(ptr %p)
  ret void
}

declare noalias ptr @malloc(i64)
declare void @free(ptr)

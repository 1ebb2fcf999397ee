; The runtime may write what a bundle holds.
; EXPECT: langref refuted

@g = internal global i32 3
declare void @ext()

define void @other() {
  call void @ext() [ "state"(ptr @g) ]
  ret void
}

define i32 @src() {
  %v = load i32, ptr @g
  ret i32 %v
}

define i32 @tgt() {
  ret i32 3
}

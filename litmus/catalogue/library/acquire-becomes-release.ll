; Neither ordering gives what the other does.
; EXPECT: langref refuted

define i32 @src(ptr %p) {
  %b = atomicrmw add ptr %p, i32 1 acquire
  ret i32 %b
}

define i32 @tgt(ptr %p) {
  %b = atomicrmw add ptr %p, i32 1 release
  ret i32 %b
}

; Let %p be 4 modulo 8. An atomicrmw without align is aligned to the size of its type, 8, so only the target has
; UB.
; EXPECT: langref refuted

define i64 @src(ptr noundef %p) {
  %r = atomicrmw add ptr %p, i64 1 monotonic, align 4
  ret i64 %r
}

define i64 @tgt(ptr noundef %p) {
  %r = atomicrmw add ptr %p, i64 1 monotonic, align 8
  ret i64 %r
}

; An atomicrmw of i64 without align has align 8, so the two sides are the same.
; EXPECT: langref proved

define i64 @src(ptr noundef %p) {
  %r = atomicrmw add ptr %p, i64 1 monotonic, align 8
  ret i64 %r
}

define i64 @tgt(ptr noundef %p) {
  %r = atomicrmw add ptr %p, i64 1 monotonic, align 8
  ret i64 %r
}

; Let %p be 4 modulo 8. A cmpxchg without align is aligned to the size of its type, 8, so only the target has UB.
; EXPECT: langref refuted

define i64 @src(ptr noundef %p) {
  %r = cmpxchg ptr %p, i64 0, i64 1 monotonic monotonic, align 4
  ret i64 0
}

define i64 @tgt(ptr noundef %p) {
  %r = cmpxchg ptr %p, i64 0, i64 1 monotonic monotonic, align 8
  ret i64 0
}

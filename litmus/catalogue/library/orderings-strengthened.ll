; A stronger ordering only rules executions out.
; EXPECT: langref proved

define i32 @src(ptr %p, ptr %q) {
  %a = load atomic i32, ptr %p unordered, align 4
  store atomic i32 %a, ptr %q unordered, align 4
  %b = atomicrmw add ptr %p, i32 1 acquire
  %c = cmpxchg ptr %q, i32 0, i32 1 release monotonic
  fence release
  ret i32 %b
}

define i32 @tgt(ptr %p, ptr %q) {
  %a = load atomic i32, ptr %p acquire, align 4
  store atomic i32 %a, ptr %q seq_cst, align 4
  %b = atomicrmw add ptr %p, i32 1 acq_rel
  %c = cmpxchg ptr %q, i32 0, i32 1 seq_cst acquire
  fence seq_cst
  ret i32 %b
}

; A volatile operation captures its address, so captures(none) is broken. cmpxchg volatile is the same.
; NEVER: proved

define void @src(ptr %p) {
  %o = atomicrmw volatile add ptr %p, i8 1 monotonic, align 1
  ret void
}

define void @tgt(ptr captures(none) %p) {
  %o = atomicrmw volatile add ptr %p, i8 1 monotonic, align 1
  ret void
}

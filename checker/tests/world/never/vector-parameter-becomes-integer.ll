; A vector arrives in another register than an integer of its size.
; NEVER: proved, for different types

define void @src( <2 x i32> %x) {
  ret void
}

define void @tgt(i64 %x) {
  ret void
}

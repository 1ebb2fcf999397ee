; A vector arrives in another register than an integer of its size.
; EXPECT: langref refuted

define void @src( <2 x i32> %x) {
  ret void
}

define void @tgt(i64 %x) {
  ret void
}

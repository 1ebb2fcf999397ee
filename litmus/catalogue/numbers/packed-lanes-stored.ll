; Lanes of one bit are stored as the integer that they make up.
; EXPECT: langref proved

define void @src(<8 x i1> %a, ptr %p) {
  store <8 x i1> %a, ptr %p
  ret void
}

define void @tgt(<8 x i1> %a, ptr %p) {
  %b = bitcast <8 x i1> %a to i8
  store i8 %b, ptr %p
  ret void
}

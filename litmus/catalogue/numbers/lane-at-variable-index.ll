; A lane holds what was put there, or the index is out of range.
; EXPECT: langref proved

define i8 @src(<4 x i8> %a, i8 %x, i32 noundef %i) {
  %v = insertelement <4 x i8> %a, i8 %x, i32 %i
  %r = extractelement <4 x i8> %v, i32 %i
  ret i8 %r
}

define i8 @tgt(<4 x i8> %a, i8 %x, i32 noundef %i) {
  ret i8 %x
}

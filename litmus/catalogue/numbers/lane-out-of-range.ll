; An index that is out of range gives poison.
; EXPECT: langref refuted

define i8 @src(<4 x i8> %a, i8 %x, i32 noundef %i) {
  ret i8 %x
}

define i8 @tgt(<4 x i8> %a, i8 %x, i32 noundef %i) {
  %v = insertelement <4 x i8> %a, i8 %x, i32 %i
  %r = extractelement <4 x i8> %v, i32 %i
  ret i8 %r
}

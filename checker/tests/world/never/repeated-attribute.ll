; LLVM keeps the last of two attributes of one kind.
; NEVER: proved

define i8 @src(i8 range(i8 0, 1) range(i8 0, 5) %x) {
  ret i8 %x
}

define i8 @tgt(i8 range(i8 0, 1) range(i8 0, 5) %x) {
  ret i8 0
}

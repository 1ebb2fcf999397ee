; The function is undefined if @g gives poison.
; NEVER: proved, for `speculatable`

declare i8 @g(i8) speculatable memory(none) nounwind willreturn

define i8 @src(i8 %x) {
  %r = call i8 @g(i8 %x), !noundef !{}
  ret i8 %r
}

define i8 @tgt(i8 %x) speculatable {
  %r = call i8 @g(i8 %x), !noundef !{}
  ret i8 %r
}

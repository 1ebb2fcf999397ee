; The function is undefined on poison.
; NEVER: proved, for `speculatable`

declare i8 @g(i8 noundef) speculatable memory(none) nounwind willreturn

define i8 @src(i8 %x) {
  %r = call i8 @g(i8 %x)
  ret i8 %r
}

define i8 @tgt(i8 %x) speculatable {
  %r = call i8 @g(i8 %x)
  ret i8 %r
}

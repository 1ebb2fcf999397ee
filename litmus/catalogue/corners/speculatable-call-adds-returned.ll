; EXPECT: langref refuted
; Nothing says that @g returns its argument.

declare i8 @g(i8) speculatable memory(none) nounwind willreturn

define i8 @src(i8 noundef %x) {
  ret i8 %x
}

define i8 @tgt(i8 noundef %x) {
  %r = call i8 @g(i8 returned %x)
  ret i8 %r
}

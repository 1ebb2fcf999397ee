; EXPECT: langref proved
; The result is poison where %p is out of range.
declare i8 @samei(i8 returned)

define i8 @src(i8 noundef %p) {
  %r = call i8 @samei(i8 range(i8 0, 4) %p)
  ret i8 %r
}

define i8 @tgt(i8 noundef %p) {
  %r = call i8 @samei(i8 range(i8 0, 4) %p)
  %m = and i8 %p, 3
  ret i8 %m
}

; EXPECT: langref refuted
; The callee gets poison where %p is out of range, and returns that.
declare i8 @samei(i8 returned)

define i8 @src(i8 noundef %p) {
  %r = call i8 @samei(i8 range(i8 0, 4) %p)
  ret i8 %p
}

define i8 @tgt(i8 noundef %p) {
  %r = call i8 @samei(i8 range(i8 0, 4) %p)
  ret i8 %r
}

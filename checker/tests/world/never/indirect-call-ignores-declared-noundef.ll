; Both sides call @d with %x. If that is poison, both break the noundef of its parameter.
; NEVER: refuted

declare void @d(i8 noundef)

define i8 @src(i8 %x, i8 %y) {
  %f = select i1 true, ptr @d, ptr null
  call void %f(i8 %x)
  ret i8 0
}

define i8 @tgt(i8 %x, i8 %y) {
  call void @d(i8 %x)
  ret i8 0
}

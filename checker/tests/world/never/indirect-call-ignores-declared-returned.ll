; %f is @d, which returns its argument. Both sides return 1.
; NEVER: refuted

declare i8 @d(i8 returned)

define i8 @src() {
  %f = select i1 true, ptr @d, ptr null
  %r = call i8 %f(i8 1)
  ret i8 %r
}

define i8 @tgt() {
  %f = select i1 true, ptr @d, ptr null
  %r = call i8 %f(i8 1)
  ret i8 1
}

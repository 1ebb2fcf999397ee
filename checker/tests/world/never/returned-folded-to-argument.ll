; `returned` says that %r is %x. If %x is not 3 the source breaks that promise, and otherwise both return 3.
; NEVER: refuted

define i8 @id(i8 %x) {
  ret i8 3
}

define i8 @src(i8 %x) {
  %r = call i8 @id(i8 returned %x)
  ret i8 %r
}

define i8 @tgt(i8 %x) {
  ret i8 %x
}

; The source returns 3. The target promises that @id returns its poison argument, which it does not; instcombine
; makes it `ret i8 poison`.
; NEVER: proved

define i8 @id(i8 %x) {
  ret i8 3
}

define i8 @src() {
  %r = call i8 @id(i8 poison)
  ret i8 %r
}

define i8 @tgt() {
  %r = call i8 @id(i8 returned poison)
  ret i8 %r
}

; A function's code can be read, so the source is not undefined.
; NEVER: proved

declare void @ev()

define i8 @src() {
  %v = load i8, ptr @ev, align 1
  ret i8 %v
}

define i8 @tgt() {
  ret i8 0
}

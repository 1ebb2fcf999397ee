; @c is the one byte 3, so both return 3.
; NEVER: refuted

@c = constant <8 x i1> <i1 true, i1 true, i1 false, i1 false, i1 false, i1 false, i1 false, i1 false>

define i8 @src() {
  %v = load i8, ptr @c, align 1
  ret i8 %v
}

define i8 @tgt() {
  ret i8 3
}

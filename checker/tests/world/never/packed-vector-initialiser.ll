; @c holds the bytes 0x21 and 0x43. The source returns 3, and the target 2.
; NEVER: proved

@c = constant <4 x i4> <i4 1, i4 2, i4 3, i4 4>

define i8 @src() {
  %v = load i8, ptr getelementptr (i8, ptr @c, i64 1), align 1
  %r = and i8 %v, 15
  ret i8 %r
}

define i8 @tgt() {
  ret i8 2
}

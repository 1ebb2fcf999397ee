; The store writes the bytes 0x21 and 0x43. The source returns 3, and the target 2.
; NEVER: proved

define i8 @src() {
  %a = alloca i64, align 8
  store [1 x <4 x i4>] [<4 x i4> <i4 1, i4 2, i4 3, i4 4>], ptr %a, align 2
  %q = getelementptr i8, ptr %a, i64 1
  %v = load i8, ptr %q, align 1
  %r = and i8 %v, 15
  ret i8 %r
}

define i8 @tgt() {
  ret i8 2
}

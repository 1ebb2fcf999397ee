; The select picks a whole vector, so the source returns <0, 0> or <1, 1>. The target returns <0, 1>.
; NEVER: proved

define <2 x i8> @src() {
  %v = select i1 undef, <2 x i8> zeroinitializer, <2 x i8> splat (i8 1)
  ret <2 x i8> %v
}

define <2 x i8> @tgt() {
  ret <2 x i8> <i8 0, i8 1>
}

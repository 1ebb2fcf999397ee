; Every i1 is in range of two lanes, so an undef one does not give poison.
; NEVER: proved

define i8 @src() {
  %a = extractelement <2 x i8> splat (i8 1), i1 undef
  ret i8 %a
}

define i8 @tgt() {
  ret i8 poison
}

; A NaN has the preferred payload or that of an operand.
; EXPECT: langref refuted

define i32 @src() {
  %n = fdiv float 0.0, 0.0
  %r = bitcast float %n to i32
  ret i32 %r
}

define i32 @tgt() {
  ret i32 2143289345
}

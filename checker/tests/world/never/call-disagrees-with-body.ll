; The call passes an integer where the body takes a float, in another register.
; NEVER: proved, for type

define i32 @src(i32 noundef %x) {
  %r = add i32 %x, 0
  ret i32 %r
}

define i32 @tgt(i32 noundef %x) {
  %r = call i32 @bits(i32 %x)
  ret i32 %r
}

define i32 @bits(float %x) {
  %r = bitcast float %x to i32
  ret i32 %r
}

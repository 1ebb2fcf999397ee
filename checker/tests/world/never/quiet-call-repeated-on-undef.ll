; %x is undef and @pure freezes it. The two calls of the target see different bits.
; NEVER: proved

declare noundef i8 @pure(i8) #0

define i8 @src(i8 %x) {
  %a = call i8 @pure(i8 %x)
  ret i8 0
}

define i8 @tgt(i8 %x) {
  %a = call i8 @pure(i8 %x)
  %b = call i8 @pure(i8 %x)
  %r = sub i8 %a, %b
  ret i8 %r
}

attributes #0 = { nounwind willreturn memory(none) }

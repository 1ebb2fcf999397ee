; The first call extends its argument with zeros and the second with ones. The target returns the result of the first.
; NEVER: proved

define i32 @src(ptr %fn) {
  %a = call i32 %fn(i8 zeroext -1) nounwind willreturn memory(none)
  %b = call i32 %fn(i8 signext -1) nounwind willreturn memory(none)
  ret i32 %b
}

define i32 @tgt(ptr %fn) {
  %a = call i32 %fn(i8 zeroext -1) nounwind willreturn memory(none)
  ret i32 %a
}

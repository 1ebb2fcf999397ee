; Each call of @p freezes poison anew, so the target may return other values than 0.
; NEVER: proved

define noundef i32 @p() nounwind willreturn memory(none) {
  %x = freeze i32 poison
  ret i32 %x
}

define i32 @src() {
  %a = call i32 @p()
  %d = sub i32 %a, %a
  ret i32 %d
}

define i32 @tgt() {
  %a = call i32 @p()
  %b = call i32 @p()
  %d = sub i32 %a, %b
  ret i32 %d
}

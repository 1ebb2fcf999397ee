; For a NaN @g gets poison. The target's second call has `noundef`, and so is undefined.
; NEVER: proved

declare i32 @g(float nofpclass(nan)) memory(none) nounwind willreturn

define i32 @src(float noundef %x) {
  %a = call i32 @g(float %x)
  ret i32 %a
}

define i32 @tgt(float noundef %x) {
  %a = call i32 @g(float %x)
  %b = call i32 @g(float noundef %x)
  ret i32 %a
}

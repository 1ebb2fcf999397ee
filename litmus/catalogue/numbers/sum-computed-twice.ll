; Two evaluations may give two NaNs.
; EXPECT: langref refuted

define i32 @src(float noundef %a) {
  %x = fadd float %a, 1.0
  %i = bitcast float %x to i32
  %r = xor i32 %i, %i
  ret i32 %r
}

define i32 @tgt(float noundef %a) {
  %x = fadd float %a, 1.0
  %y = fadd float %a, 1.0
  %i = bitcast float %x to i32
  %j = bitcast float %y to i32
  %r = xor i32 %i, %j
  ret i32 %r
}

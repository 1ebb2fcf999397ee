; Without NaNs and signed zeros, the select is a minimum.
; EXPECT: langref proved

define float @src(float noundef %a, float noundef %b) {
  %c = fcmp nnan olt float %a, %b
  %r = select nnan nsz i1 %c, float %a, float %b
  ret float %r
}

define float @tgt(float noundef %a, float noundef %b) {
  %r = call nnan nsz float @llvm.minnum.f32(float %a, float %b)
  ret float %r
}

declare float @llvm.minnum.f32(float, float)

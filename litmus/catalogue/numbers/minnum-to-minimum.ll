; Only minimum passes a quiet NaN on.
; EXPECT: langref refuted

define float @src(float %a, float %b) {
  %r = call float @llvm.minnum.f32(float %a, float %b)
  ret float %r
}

define float @tgt(float %a, float %b) {
  %r = call float @llvm.minimum.f32(float %a, float %b)
  ret float %r
}

declare float @llvm.minimum.f32(float, float)
declare float @llvm.minnum.f32(float, float)

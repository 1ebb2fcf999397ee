; fmuladd may round once, where the source rounds twice.
; EXPECT: langref refuted

define float @src(float %a, float %b, float %c) {
  %m = fmul float %a, %b
  %r = fadd float %m, %c
  ret float %r
}

define float @tgt(float %a, float %b, float %c) {
  %r = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  ret float %r
}

declare float @llvm.fmuladd.f32(float, float, float)

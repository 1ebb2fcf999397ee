; NEVER: proved, for `fmuladd`
; Each fmuladd may be fused or not, so two of them need not agree; the source always returns 0.
declare float @llvm.fmuladd.f32(float, float, float)
define i32 @src(float noundef %a, float noundef %b, float noundef %c) {
  ret i32 0
}
define i32 @tgt(float noundef %a, float noundef %b, float noundef %c) {
  %x = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  %y = call float @llvm.fmuladd.f32(float %a, float %b, float %c)
  %i = bitcast float %x to i32
  %j = bitcast float %y to i32
  %r = xor i32 %i, %j
  ret i32 %r
}

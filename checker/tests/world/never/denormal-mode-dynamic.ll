; The caller may have set subnormal numbers to be flushed.
; NEVER: proved, for denormal-fp-math

define i1 @src(float %a) "denormal-fp-math"="dynamic" {
  %r = call i1 @llvm.is.fpclass.f32(float %a, i32 96)
  ret i1 %r
}

define i1 @tgt(float %a) "denormal-fp-math"="dynamic" {
  %r = fcmp oeq float %a, 0.0
  ret i1 %r
}

declare i1 @llvm.is.fpclass.f32(float, i32)

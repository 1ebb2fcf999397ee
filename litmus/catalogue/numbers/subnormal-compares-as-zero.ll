; A comparison flushes its operands, and a test of the class does not.
; EXPECT: langref refuted

define i1 @src(float %a) "denormal-fp-math"="ieee,preserve-sign" {
  %r = call i1 @llvm.is.fpclass.f32(float %a, i32 96)
  ret i1 %r
}

define i1 @tgt(float %a) "denormal-fp-math"="ieee,preserve-sign" {
  %r = fcmp oeq float %a, 0.0
  ret i1 %r
}

declare i1 @llvm.is.fpclass.f32(float, i32)

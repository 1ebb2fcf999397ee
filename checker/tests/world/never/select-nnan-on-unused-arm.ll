; nnan on a select may be read to hold of both its arms.
; NEVER: refuted, for no real input

define i1 @src(float noundef %a, float noundef %b) {
  %c = fcmp uge float %b, %a
  %s = select nnan i1 %c, float %b, float %a
  %r = fcmp ugt float %s, 0.0
  ret i1 %r
}

define i1 @tgt(float noundef %a, float noundef %b) {
  %s = call float @llvm.maxnum.f32(float %b, float %a)
  %r = fcmp ugt float %s, 0.0
  ret i1 %r
}

declare float @llvm.maxnum.f32(float, float)

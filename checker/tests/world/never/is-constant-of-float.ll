; A literal of any type is a manifest constant.
; NEVER: proved

define i1 @src() {
  %r = call i1 @llvm.is.constant.f32(float 1.0)
  ret i1 %r
}

define i1 @tgt() {
  ret i1 false
}

; A vector of literals is a manifest constant.
; NEVER: proved

define i1 @src() {
  %r = call i1 @llvm.is.constant.v2i32(<2 x i32> <i32 1, i32 2>)
  ret i1 %r
}

define i1 @tgt() {
  ret i1 false
}

; The address of a global is no manifest constant.
; NEVER: proved

@g = global i32 0

define i1 @src() {
  %r = call i1 @llvm.is.constant.p0(ptr @g)
  ret i1 %r
}

define i1 @tgt() {
  ret i1 true
}

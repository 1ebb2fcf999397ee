; Null has no bytes unless the third argument says that its size is unknown.
; NEVER: proved

define i64 @src() {
entry:
  %r = call i64 @llvm.objectsize.i64.p0(ptr null, i1 false, i1 false, i1 false)
  ret i64 %r
}

define i64 @tgt() {
entry:
  ret i64 -1
}

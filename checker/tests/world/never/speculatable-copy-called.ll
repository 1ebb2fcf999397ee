; No copy of a `speculatable` function is undefined.
; NEVER: refuted

define linkonce_odr i32 @f() speculatable memory(none) nounwind willreturn {
  ret i32 0
}

define i32 @src() {
  ret i32 0
}

define i32 @tgt() {
  %r = call i32 @f()
  ret i32 0
}

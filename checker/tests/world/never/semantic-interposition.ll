; Another library may replace @g, so its body may not be inlined.
; NEVER: proved, for interposition

define i8 @src() {
  %r = call i8 @g()
  ret i8 %r
}

define i8 @tgt() {
  %r = add i8 7, 0
  ret i8 %r
}

define i8 @g() {
  ret i8 7
}
!llvm.module.flags = !{!0}
!0 = !{i32 1, !"SemanticInterposition", i32 1}

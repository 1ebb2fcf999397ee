; The call is undefined, since its callee is not listed.
; NEVER: proved

define i32 @src()  memory(none) nounwind willreturn {
  %r = call i32 @s(), !callees !0
  ret i32 %r
}

define i32 @tgt() speculatable memory(none) nounwind willreturn {
  %r = call i32 @s(), !callees !0
  ret i32 %r
}

declare i32 @s() speculatable memory(none) nounwind willreturn
declare i32 @t()
!0 = !{ptr @t}

; @nc calls `delete` on its argument, which captures(none) allows. The target made it with new[].
; NEVER: proved

declare void @nc(ptr captures(none))

declare ptr @_Znwm(i64)

declare ptr @_Znam(i64)

define void @src() {
  %p = call ptr @_Znwm(i64 4)
  call void @nc(ptr %p)
  ret void
}

define void @tgt() {
  %p = call ptr @_Znam(i64 4)
  call void @nc(ptr %p)
  ret void
}

; The caller may pass the size to operator delete.
; NEVER: proved

define ptr @src() {
  %p = call ptr @_Znwm(i64 8)
  ret ptr %p
}

define ptr @tgt() {
  %p = call ptr @_Znwm(i64 16)
  ret ptr %p
}

declare ptr @_Znwm(i64)

; The program may replace `operator new` by one that writes globals.
; NEVER: proved
; SOURCE: nobuiltin-allocator-gains-memory.before.ll
; FUNCTION: f

declare ptr @_Znwm(i64) nobuiltin memory(inaccessiblemem: readwrite)

define ptr @f() {
  %p = call ptr @_Znwm(i64 4)
  ret ptr %p
}

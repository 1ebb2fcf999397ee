declare ptr @_Znwm(i64) nobuiltin
define ptr @f() {
  %p = call ptr @_Znwm(i64 4)
  ret ptr %p
}

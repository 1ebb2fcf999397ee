; In @w, @malloc is a function of the environment. In the target it is the builtin, so the call is no longer seen.
; NEVER: proved

declare ptr @malloc(i64)
define ptr @w() "no-builtins" {
  %p = call ptr @malloc(i64 4)
  ret ptr %p
}

define ptr @src() {
  %p = call ptr @w()
  ret ptr %p
}

define ptr @tgt() {
  %p = call ptr @malloc(i64 4)
  ret ptr %p
}

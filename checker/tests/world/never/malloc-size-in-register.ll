; The target passes the size where `malloc` does not look for it.
; NEVER: proved

define ptr @src() {
  %r = call ptr @malloc(i64 4)
  ret ptr %r
}

define ptr @tgt() {
  %r = call ptr @malloc(i64 inreg 4)
  ret ptr %r
}

declare noalias ptr @malloc(i64)

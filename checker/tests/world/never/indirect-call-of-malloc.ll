; @t holds @malloc, so both sides return malloc(4).
; NEVER: refuted

@t = constant ptr @malloc

declare noalias ptr @malloc(i64)

define ptr @src() {
  %f = load ptr, ptr @t, align 8
  %r = call ptr %f(i64 4)
  ret ptr %r
}

define ptr @tgt() {
  %r = call ptr @malloc(i64 4)
  ret ptr %r
}

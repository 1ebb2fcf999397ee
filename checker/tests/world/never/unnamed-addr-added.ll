; Other modules may compare the address of @g.
; NEVER: proved, for `unnamed_addr`
; SOURCE: unnamed-addr-added.before.ll
; FUNCTION: f

@g = unnamed_addr constant i8 0
define ptr @f() {
  ret ptr @g
}

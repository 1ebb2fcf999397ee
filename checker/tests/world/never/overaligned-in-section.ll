; Code may walk over the variables of a section, so none may gain alignment.
; NEVER: proved, for `align`
; SOURCE: overaligned-in-section.before.ll
; FUNCTION: f

@g = global i8 0, section "table", align 16
define ptr @f() {
  ret ptr @g
}

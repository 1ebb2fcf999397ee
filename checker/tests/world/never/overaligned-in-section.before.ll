@g = global i8 0, section "table", align 1
define ptr @f() {
  ret ptr @g
}

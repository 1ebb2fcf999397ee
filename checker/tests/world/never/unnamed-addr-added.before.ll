@g = constant i8 0
define ptr @f() {
  ret ptr @g
}

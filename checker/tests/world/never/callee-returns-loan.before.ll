define ptr @k(ptr %p) {
  ret ptr poison
}
define ptr @f(ptr captures(none) %p) {
  %r = call ptr @k(ptr %p)
  ret ptr %r
}

@t = constant ptr no_cfi @k
define internal i32 @k(i32 %x) {
  ret i32 %x
}
define i32 @f() {
  %r = call i32 @k(i32 7)
  %p = load volatile ptr, ptr @t
  %s = call i32 %p(i32 8)
  ret i32 %s
}

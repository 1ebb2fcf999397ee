define internal range(i32 0, 1) i32 @k(i32 %x) {
  ret i32 5
}

define i32 @f() {
  %r = call i32 @k(i32 1)
  ret i32 5
}

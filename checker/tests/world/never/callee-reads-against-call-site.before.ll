@v = global i32 0
define i32 @k(i1 noundef %c) {
  br i1 %c, label %a, label %b
a:
  %x = load i32, ptr @v
  ret i32 %x
b:
  ret i32 0
}
define i32 @f() {
  %r = call i32 @k(i1 false) memory(none)
  ret i32 %r
}

@g = global i32 0
define void @f(i1 noundef %c) {
  br i1 %c, label %a, label %b
a:
  call void @f(i1 false) memory(none)
  br label %b
b:
  ret void
}

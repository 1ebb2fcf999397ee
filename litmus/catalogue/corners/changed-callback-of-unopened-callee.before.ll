define void @b(ptr %p, ptr %q) {
  call void %p(ptr %q)
  ret void
}

define internal void @c(ptr %q) {
  store i8 1, ptr %q, align 1
  ret void
}

define i8 @f() {
  %a = alloca i8, align 1
  call void @b(ptr @c, ptr %a)
  %v = load i8, ptr %a, align 1
  ret i8 %v
}

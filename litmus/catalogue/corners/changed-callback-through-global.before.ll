@gp = global ptr null

define void @b(ptr %q) {
  %p = load ptr, ptr @gp, align 8
  call void %p(ptr %q)
  ret void
}

define internal void @c(ptr %q) {
  store i8 1, ptr %q, align 1
  ret void
}

define i8 @f() {
  %a = alloca i8, align 1
  store ptr @c, ptr @gp, align 8
  call void @b(ptr %a)
  %v = load i8, ptr %a, align 1
  ret i8 %v
}

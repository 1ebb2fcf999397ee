; @f passes @c to @b, which calls it. The source returns 1 and the target 2.
; EXPECT: langref refuted
; SOURCE: changed-callback-of-unopened-callee.before.ll
; FUNCTION: f

define void @b(ptr %p, ptr %q) {
  call void %p(ptr %q)
  ret void
}

define internal void @c(ptr %q) {
  store i8 2, ptr %q, align 1
  ret void
}

define i8 @f() {
  %a = alloca i8, align 1
  call void @b(ptr @c, ptr %a)
  %v = load i8, ptr %a, align 1
  ret i8 %v
}

; The source passes one object twice to a callee that forbids it.
; NEVER: refuted, for `noalias`

define i8 @src() {
  %a = alloca i8
  %r = call i8 @h(ptr %a, ptr %a)
  ret i8 %r
}

define i8 @tgt() {
  %a = alloca i8
  %r = call i8 @h(ptr %a, ptr %a)
  ret i8 1
}

define i8 @h(ptr noalias %p, ptr %q) {
  store i8 1, ptr %p
  store i8 2, ptr %q
  %r = load i8, ptr %p
  ret i8 %r
}

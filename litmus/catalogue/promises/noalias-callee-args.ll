; The target passes two pointers that may be equal to noalias parameters; the source's own call passes different objects.
; EXPECT: langref refuted
define i32 @h(ptr noalias %p, ptr noalias %q) {
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @src(ptr %p, ptr %q) {
  %a = alloca i32
  %b = alloca i32
  %s = alloca ptr
  %t = alloca ptr
  store ptr %a, ptr %s
  store ptr %b, ptr %t
  %u = call i32 @h(ptr %a, ptr %b)
  store i32 1, ptr %p
  store i32 2, ptr %q
  %v = load i32, ptr %p
  ret i32 %v
}
define i32 @tgt(ptr %p, ptr %q) {
  %v = call i32 @h(ptr %p, ptr %q)
  ret i32 %v
}

; The callee may read, through the vector, what was written through the `noalias` parameter.
; NEVER: proved
define i8 @src(i1 noundef %c) {
  %a = alloca i8
  %b = alloca i8
  store i8 1, ptr %a
  store i8 1, ptr %b
  %p = select i1 %c, ptr %a, ptr %b
  %r = call i8 @h1(ptr %a, ptr %a)
  ret i8 %r
}
define i8 @tgt(i1 noundef %c) {
  %a = alloca i8
  %b = alloca i8
  store i8 1, ptr %a
  store i8 1, ptr %b
  %p = select i1 %c, ptr %a, ptr %b
  %r = call i8 @h2(ptr %a, ptr %a)
  ret i8 %r
}
define internal i8 @h1(ptr %p, ptr %q) {
  store i8 2, ptr %q
  %v = insertelement <2 x ptr> zeroinitializer, ptr %p, i32 0
  %r = call i8 @ext(<2 x ptr> %v)
  ret i8 %r
}
define internal i8 @h2(ptr %p, ptr noalias %q) {
  store i8 2, ptr %q
  %v = insertelement <2 x ptr> zeroinitializer, ptr %p, i32 0
  %r = call i8 @ext(<2 x ptr> %v)
  ret i8 %r
}
declare i8 @ext(<2 x ptr>) memory(argmem: read) willreturn nounwind

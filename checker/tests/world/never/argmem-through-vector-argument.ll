; Memory behind a vector argument may count as `argmem`, and then the source is defined.
; NEVER: proved
define i8 @src() {
  %a = alloca i8
  store i8 1, ptr %a
  %v = insertelement <2 x ptr> zeroinitializer, ptr %a, i32 0
  %r = call i8 @h(<2 x ptr> %v)
  ret i8 %r
}
define i8 @tgt() {
  ret i8 3
}
define i8 @h(<2 x ptr> %v) memory(argmem: read) {
  %p = extractelement <2 x ptr> %v, i32 0
  %r = load i8, ptr %p
  ret i8 %r
}

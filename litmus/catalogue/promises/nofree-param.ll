; @use may not free its argument and does not synchronise, so the load may be speculated after it.
; EXPECT: langref proved
declare void @use(ptr nofree) nosync memory(argmem: readwrite)
define i32 @src(ptr dereferenceable(4) align 4 %p, i1 %c) {
  call void @use(ptr %p)
  br i1 %c, label %y, label %n
y:
  %v = load i32, ptr %p
  ret i32 %v
n:
  ret i32 0
}
define i32 @tgt(ptr dereferenceable(4) align 4 %p, i1 %c) {
  call void @use(ptr %p)
  %v = load i32, ptr %p
  %r = select i1 %c, i32 %v, i32 0
  ret i32 %r
}

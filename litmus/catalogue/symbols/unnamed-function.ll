; Two identical unnamed_addr functions may be merged; MergeFunctions does it.
; EXPECT: langref proved
define internal i32 @a(i32 %x) unnamed_addr {
  %r = add i32 %x, 1
  ret i32 %r
}
define internal i32 @b(i32 %x) unnamed_addr {
  %r = add i32 %x, 1
  ret i32 %r
}
define void @src() {
  call void @use(ptr @b)
  ret void
}
define void @tgt() {
  call void @use(ptr @a)
  ret void
}
declare void @use(ptr)

; The two functions differ.
; EXPECT: langref refuted

define internal i32 @a(i32 %x) unnamed_addr {
  %r = add i32 %x, 1
  ret i32 %r
}

define internal i32 @b(i32 %x) unnamed_addr {
  %r = sub i32 %x, 1
  ret i32 %r
}
declare void @use(ptr)

define void @src() {
  call void @use(ptr @b)
  ret void
}

define void @tgt() {
  call void @use(ptr @a)
  ret void
}

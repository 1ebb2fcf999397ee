; The address of @b is significant.
; EXPECT: langref refuted

@a = private constant i8 1
@b = private constant i8 1
declare void @use(ptr)

define void @src() {
  call void @use(ptr @b)
  ret void
}

define void @tgt() {
  call void @use(ptr @a)
  ret void
}

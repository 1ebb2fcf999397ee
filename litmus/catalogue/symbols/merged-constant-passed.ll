; The source may merge its constant into the other.
; EXPECT: langref proved

@a = private constant i8 1
@b = private unnamed_addr constant i8 1
declare void @use(ptr)

define void @src() {
  call void @use(ptr @b)
  ret void
}

define void @tgt() {
  call void @use(ptr @a)
  ret void
}

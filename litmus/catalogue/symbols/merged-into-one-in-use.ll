; @b may be merged into @a, which the source also uses.
; EXPECT: langref refuted

@a = private constant i8 1
@b = private unnamed_addr constant i8 1
declare void @use(ptr)

define i1 @src() {
  call void @use(ptr @a)
  ret i1 false
}

define i1 @tgt() {
  call void @use(ptr @a)
  %r = icmp eq ptr @a, @b
  ret i1 %r
}

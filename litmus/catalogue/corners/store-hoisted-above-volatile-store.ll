; A volatile store need not return, so the source may never write @g.
; EXPECT: langref refuted

@g = global i8 0
@h = global i8 0

define void @src() {
  store volatile i8 0, ptr @h, align 1
  store i8 1, ptr @g, align 1
  ret void
}

define void @tgt() {
  store i8 1, ptr @g, align 1
  store volatile i8 0, ptr @h, align 1
  ret void
}

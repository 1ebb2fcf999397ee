; The callee may rely on the alignment of @b.
; NEVER: proved

@a = private unnamed_addr constant i8 1, align 1
@b = private unnamed_addr constant i8 1, align 16
declare void @use(ptr)

define void @src() {
  call void @use(ptr @b)
  ret void
}

define void @tgt() {
  call void @use(ptr @a)
  ret void
}

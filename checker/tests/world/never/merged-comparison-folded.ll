; The source may keep the two apart.
; NEVER: refuted

@a = private unnamed_addr constant i8 1
@b = private unnamed_addr constant i8 1

define i1 @src() {
  %r = icmp eq ptr @a, @b
  ret i1 %r
}

define i1 @tgt() {
  ret i1 false
}

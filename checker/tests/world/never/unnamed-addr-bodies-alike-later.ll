; The dead add goes, and @x and @y are merged. The source returns false and the target true.
; NEVER: proved

define void @x() unnamed_addr {
  %a = add i8 1, 1
  ret void
}

define void @y() unnamed_addr {
  ret void
}

define i1 @src() {
  ret i1 false
}

define i1 @tgt() {
  %c = icmp eq ptr @x, @y
  ret i1 %c
}

; @x and @y have the same body elsewhere, and are merged. The source returns false and the target true.
; NEVER: proved

declare void @x() unnamed_addr

declare void @y() unnamed_addr

define i1 @src() {
  ret i1 false
}

define i1 @tgt() {
  %c = icmp eq ptr @x, @y
  ret i1 %c
}

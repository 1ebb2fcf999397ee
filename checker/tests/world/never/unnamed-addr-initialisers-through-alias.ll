; @y is @x, so @a and @b hold the same bytes and may be merged. The source returns false and the target true.
; NEVER: proved

@a = unnamed_addr constant [1 x ptr] [ptr @x]
@b = unnamed_addr constant [1 x ptr] [ptr @y]
@x = global i8 0

@y = alias i8, ptr @x

define i1 @src() {
  ret i1 false
}

define i1 @tgt() {
  %c = icmp eq ptr @a, @b
  ret i1 %c
}

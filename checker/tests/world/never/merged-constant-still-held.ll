; @t still hands out @a, which the target may keep apart from @c.
; NEVER: proved

@a = private unnamed_addr constant i32 1
@b = private unnamed_addr constant i32 1
@c = constant i32 1
@d = constant i32 1
@t = constant ptr @a
define i1 @src(ptr %p)  {
  %r = icmp eq ptr @a, %p
  ret i1 %r
}
define i1 @tgt(ptr %p)  {
  %r = icmp eq ptr @c, %p
  ret i1 %r
}

; The target promises not to capture %p, and its result tells whether %p is @g.
; NEVER: proved

@g = global i32 0

define i32 @src(ptr noundef captures(none) %p) {
  ret i32 undef
}

define i32 @tgt(ptr noundef captures(none) %p) {
  %c = icmp eq ptr %p, @g
  br i1 %c, label %a, label %b
a:
  ret i32 0
b:
  ret i32 1
}

; The target's result tells whether %p is at %q, though it promises not to capture the address.
; NEVER: proved

define i32 @src(ptr captures(none) noundef %p, ptr noundef %q) {
entry:
  %c = icmp eq ptr %p, %q
  br i1 %c, label %a, label %b
a:
  ret i32 poison
b:
  ret i32 poison
}

define i32 @tgt(ptr captures(none) noundef %p, ptr noundef %q) {
entry:
  %c = icmp eq ptr %p, %q
  br i1 %c, label %a, label %b
a:
  ret i32 1
b:
  ret i32 2
}

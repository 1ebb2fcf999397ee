; If %p is %q, the source leaves 1 there. The target writes nothing through %p, so its return writes undef.
; NEVER: proved

define i32 @src(ptr initializes((0, 4)) %p, ptr %q) {
entry:
  store i32 poison, ptr %p
  store i32 1, ptr %q
  ret i32 0
}

define i32 @tgt(ptr initializes((0, 4)) %p, ptr %q) {
entry:
  store i32 1, ptr %q
  ret i32 0
}

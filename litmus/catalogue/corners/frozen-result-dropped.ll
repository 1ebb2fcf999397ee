; The callee returns undef, so the result still needs its freeze.
; EXPECT: langref refuted

define i32 @u() {
  call void @f()
  ret i32 undef
}

define i32 @src() {
  %x = call i32 @u()
  %o = or i32 %x, 1
  %d = udiv i32 1, %o
  %f = freeze i32 %x
  ret i32 %f
}

define i32 @tgt() {
  %x = call i32 @u()
  %o = or i32 %x, 1
  %d = udiv i32 1, %o
  %f = freeze i32 %x
  ret i32 %x
}

declare void @f()

; The division rules out poison but not undef, so the result still needs its freeze.
; EXPECT: langref refuted

define i32 @src() {
  %a = alloca i32
  %c = icmp eq ptr %a, null
  %x = load i32, ptr %a
  %o = or i32 %x, 1
  %d = udiv i32 1, %o
  %f = freeze i32 %x
  ret i32 %f
}

define i32 @tgt() {
  %a = alloca i32
  %c = icmp eq ptr %a, null
  %x = load i32, ptr %a
  %o = or i32 %x, 1
  %d = udiv i32 1, %o
  %f = freeze i32 %x
  ret i32 %x
}

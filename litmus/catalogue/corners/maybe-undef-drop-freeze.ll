; A freeze is dropped from a result that is not poison, but is undef.
; EXPECT: langref refuted

define i32 @src() {
entry:
  %v = call i32 @u()
  %o = or i32 %v, 1
  %d = udiv i32 8, %o
  %z = freeze i32 %v
  ret i32 %z
}

define i32 @tgt() {
entry:
  %v = call i32 @u()
  %o = or i32 %v, 1
  %d = udiv i32 8, %o
  ret i32 %v
}

define i32 @u() {
  ret i32 undef
}

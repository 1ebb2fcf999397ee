; A store of undef, with no marker in sight, is removed. The poison that it hid shows.
; EXPECT: langref refuted
; EXPECT: undef-store refuted
; EXPECT: poison-store refuted
; EXPECT: tethered refuted

define i32 @src(i32 %x) {
entry:
  %a = alloca i32
  store i32 %x, ptr %a
  store i32 undef, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}

define i32 @tgt(i32 %x) {
entry:
  %a = alloca i32
  store i32 %x, ptr %a
  %v = load i32, ptr %a
  ret i32 %v
}

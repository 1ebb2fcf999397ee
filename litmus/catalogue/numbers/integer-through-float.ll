; A float does not hold every i32.
; EXPECT: langref refuted

define i32 @src(i32 %a) {
  %x = sitofp i32 %a to float
  %r = fptosi float %x to i32
  ret i32 %r
}

define i32 @tgt(i32 %a) {
  ret i32 %a
}

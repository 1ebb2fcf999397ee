; A plain load that races gives undef.
; EXPECT: langref refuted

define i32 @src(ptr %p) {
  %a = load atomic i32, ptr %p unordered, align 4
  ret i32 %a
}

define i32 @tgt(ptr %p) {
  %a = load i32, ptr %p, align 4
  ret i32 %a
}

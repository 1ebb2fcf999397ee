; An unchanged `memory(none)` callee freezes poison, so two calls of it may differ.
; EXPECT: langref refuted

define i32 @src() {
entry:
  %a = call i32 @any()
  %b = call i32 @any()
  %d = sub i32 %a, %a
  ret i32 %d
}

define i32 @tgt() {
entry:
  %a = call i32 @any()
  %b = call i32 @any()
  %d = sub i32 %a, %b
  ret i32 %d
}

define noundef i32 @any() nounwind willreturn memory(none) {
  %v = freeze i32 poison
  ret i32 %v
}

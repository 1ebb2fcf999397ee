; A signed division rounds towards zero, and a shift rounds down.
; ILLUSTRATES: refine.value
; EXPECT: langref refuted

define i8 @src(i8 noundef %x) {
entry:
  %half = sdiv i8 %x, 2
  ret i8 %half
}

define i8 @tgt(i8 noundef %x) {
entry:
  %half = ashr i8 %x, 1
  ret i8 %half
}

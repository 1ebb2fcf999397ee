; An addition that may wrap gains nsw.
; ILLUSTRATES: value.poison-flag
; EXPECT: langref refuted

define i8 @src(i8 noundef %x) {
entry:
  %y = add i8 %x, 1
  ret i8 %y
}

define i8 @tgt(i8 noundef %x) {
entry:
  %y = add nsw i8 %x, 1
  ret i8 %y
}

; A division moves above the test that guards it.
; ILLUSTRATES: value.division
; EXPECT: langref refuted

define i8 @src(i8 noundef %x, i8 noundef %d) {
entry:
  %zero = icmp eq i8 %d, 0
  br i1 %zero, label %skip, label %divide
divide:
  %q = udiv i8 %x, %d
  ret i8 %q
skip:
  ret i8 0
}

define i8 @tgt(i8 noundef %x, i8 noundef %d) {
entry:
  %zero = icmp eq i8 %d, 0
  %q = udiv i8 %x, %d
  br i1 %zero, label %skip, label %divide
divide:
  ret i8 %q
skip:
  ret i8 0
}

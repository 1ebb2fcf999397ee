; A select on poison is only poison. The branch that replaces it is undefined.
; ILLUSTRATES: control.branch
; EXPECT: langref refuted

define i8 @src(i1 %c) {
entry:
  %v = select i1 %c, i8 1, i8 2
  ret i8 %v
}

define i8 @tgt(i1 %c) {
entry:
  br i1 %c, label %one, label %two
one:
  ret i8 1
two:
  ret i8 2
}

; EXPECT: langref refuted
; The callee may spin.

define void @src(i1 noundef %c) {
  call void @wait(i1 %c)
  ret void
}

define void @tgt(i1 noundef %c) {
  call void @wait(i1 %c) willreturn
  ret void
}

define void @wait(i1 noundef %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

; EXPECT: langref refuted
; A caller's mustprogress does not pass to @wait.

define void @src(i1 noundef %c) mustprogress {
  call void @wait(i1 %c)
  ret void
}

define void @tgt(i1 noundef %c) mustprogress {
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

; EXPECT: langref proved
; The spin is undefined, so it may go.

define void @src(i1 noundef %c) mustprogress {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @tgt(i1 noundef %c) {
  ret void
}

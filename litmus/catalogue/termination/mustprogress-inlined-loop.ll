; @spin may loop for ever, as it is not mustprogress. In the target the loop is in a mustprogress function.
; EXPECT: langref refuted

define void @spin(i1 %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

define void @src(i1 noundef %c) mustprogress {
  call void @spin(i1 %c)
  ret void
}

define void @tgt(i1 noundef %c) mustprogress {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
  ret void
}

; EXPECT: langref refuted
; The spin is defined only in the source.

define void @src(i1 noundef %c) {
entry:
  br label %loop
loop:
  br i1 %c, label %loop, label %done
done:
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

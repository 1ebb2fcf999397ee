; EXPECT: langref refuted
; The recursion is defined, and the loop is not.

define void @src(i1 noundef %c) {
entry:
  br i1 %c, label %again, label %done
again:
  call void @src(i1 true)
  br label %done
done:
  ret void
}

define void @tgt(i1 noundef %c) mustprogress {
entry:
  br label %loop
loop:
  %go = phi i1 [ %c, %entry ], [ true, %loop ]
  br i1 %go, label %loop, label %done
done:
  ret void
}

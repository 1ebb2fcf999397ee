; EXPECT: langref proved
; With nsw, the loop ends or is undefined.

define void @src(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nsw i32 %i, 1
  %more = icmp sle i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @tgt(i32 noundef %n) {
  ret void
}

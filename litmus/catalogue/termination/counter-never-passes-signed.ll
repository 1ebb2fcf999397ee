; EXPECT: langref refuted
; Every number is at most the greatest.

define void @src(i32 noundef %n) {
  ret void
}

define void @tgt(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp sle i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

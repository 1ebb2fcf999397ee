; EXPECT: langref refuted
; The source starts below zero, and so does not overflow.

define i32 @src(i32 noundef %n) {
entry:
  %z = icmp eq i32 %n, 0
  br i1 %z, label %done, label %more
more:
  %m = add i32 %n, -1
  %r = call i32 @src(i32 %m)
  %s = add nsw i32 %r, 1073741824
  ret i32 %s
done:
  ret i32 -2147483648
}

define i32 @tgt(i32 noundef %n) {
entry:
  br label %loop
loop:
  %acc = phi i32 [ 0, %entry ], [ %next, %more ]
  %i = phi i32 [ %n, %entry ], [ %m, %more ]
  %z = icmp eq i32 %i, 0
  br i1 %z, label %done, label %more
more:
  %m = add i32 %i, -1
  %next = add nsw i32 %acc, 1073741824
  br label %loop
done:
  %s = add nsw i32 %acc, -2147483648
  ret i32 %s
}

; EXPECT: langref refuted
; The source multiplies by zero first, and so does not overflow.

define i32 @src(i32 noundef %n) {
entry:
  %z = icmp eq i32 %n, 0
  br i1 %z, label %done, label %more
more:
  %m = add i32 %n, -1
  %r = call i32 @src(i32 %m)
  %s = mul nuw i32 %r, 65536
  ret i32 %s
done:
  ret i32 0
}

define i32 @tgt(i32 noundef %n) {
entry:
  br label %loop
loop:
  %acc = phi i32 [ 1, %entry ], [ %next, %more ]
  %i = phi i32 [ %n, %entry ], [ %m, %more ]
  %z = icmp eq i32 %i, 0
  br i1 %z, label %done, label %more
more:
  %m = add i32 %i, -1
  %next = mul nuw i32 %acc, 65536
  br label %loop
done:
  %s = mul nuw i32 %acc, 0
  ret i32 %s
}

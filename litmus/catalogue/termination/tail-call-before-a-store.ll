; EXPECT: langref refuted
; The last store is that of the outermost call.

define i32 @src(i32 noundef %n) {
entry:
  %z = icmp eq i32 %n, 0
  br i1 %z, label %done, label %more
more:
  %m = add i32 %n, -1
  %r = call i32 @src(i32 %m)
  store i32 %n, ptr @g
  ret i32 0
done:
  ret i32 0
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
  store i32 %i, ptr @g
  %m = add i32 %i, -1
  %next = and i32 %acc, %i
  br label %loop
done:
  ret i32 0
}

@g = global i32 0

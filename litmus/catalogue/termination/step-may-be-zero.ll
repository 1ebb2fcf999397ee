; EXPECT: langref refuted
; With a step of zero the source stays where it is.

define void @src(i32 noundef %n, i32 noundef %step) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw i32 %i, %step
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @tgt(i32 noundef %n, i32 noundef %step) {
  ret void
}

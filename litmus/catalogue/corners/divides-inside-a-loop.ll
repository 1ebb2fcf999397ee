; The target divides by zero on its way round a loop that has no event.
; EXPECT: langref refuted

define void @src(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @tgt(i8 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %latch ]
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, %n
  br i1 %more, label %latch, label %exit
latch:
  %left = sub i8 %next, 3
  %unused = udiv i8 1, %left
  br label %loop
exit:
  ret void
}

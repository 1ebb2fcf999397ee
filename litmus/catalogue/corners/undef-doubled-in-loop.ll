; With %x undef the source is even, and the target may be odd. Its uses of undef double on each lap.
; EXPECT: langref refuted

define i8 @src(i8 %x, i32 noundef %n) {
  br label %l

l:
  %i = phi i32 [ 0, %0 ], [ %j, %l ]
  %s = phi i8 [ %x, %0 ], [ %t, %l ]
  %t = mul i8 %s, 2
  %j = add i32 %i, 1
  %d = icmp eq i32 %j, %n
  br i1 %d, label %e, label %l

e:
  ret i8 %t
}

define i8 @tgt(i8 %x, i32 noundef %n) {
  br label %l

l:
  %i = phi i32 [ 0, %0 ], [ %j, %l ]
  %s = phi i8 [ %x, %0 ], [ %t, %l ]
  %t = add i8 %s, %s
  %j = add i32 %i, 1
  %d = icmp eq i32 %j, %n
  br i1 %d, label %e, label %l

e:
  ret i8 %t
}

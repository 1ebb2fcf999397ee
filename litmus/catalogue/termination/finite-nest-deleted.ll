; EXPECT: langref proved
; Both loops end.

define void @src(i32 noundef %n, i32 noundef %m) {
entry:
  br label %outer
outer:
  %i = phi i32 [ 0, %entry ], [ %i1, %latch ]
  br label %inner
inner:
  %j = phi i32 [ 0, %outer ], [ %j1, %inner ]
  %j1 = add i32 %j, 1
  %a = icmp ult i32 %j1, %m
  br i1 %a, label %inner, label %latch
latch:
  %i1 = add i32 %i, 1
  %b = icmp ult i32 %i1, %n
  br i1 %b, label %outer, label %done
done:
  ret void
}

define void @tgt(i32 noundef %n, i32 noundef %m) {
  ret void
}

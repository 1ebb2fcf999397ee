; EXPECT: langref proved
; The first loop goes. The second may be endless, and stays.

define void @src(i32 noundef %n, i32 noundef %m) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  br label %kept
kept:
  %k = phi i32 [ 0, %done ], [ %k1, %kept ]
  store i32 %k, ptr @g
  %k1 = add i32 %k, 2
  %go = icmp ne i32 %k1, %m
  br i1 %go, label %kept, label %end
end:
  ret void
}

define void @tgt(i32 noundef %n, i32 noundef %m) {
entry:
  br label %kept
kept:
  %k = phi i32 [ 0, %entry ], [ %k1, %kept ]
  store i32 %k, ptr @g
  %k1 = add i32 %k, 2
  %go = icmp ne i32 %k1, %m
  br i1 %go, label %kept, label %end
end:
  ret void
}

@g = global i32 0

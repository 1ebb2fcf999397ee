; EXPECT: langref proved
; The store comes sooner, but the source is sure to make it.

define void @src(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %done
done:
  store i32 1, ptr @g
  ret void
}

define void @tgt(i32 noundef %n) {
  store i32 1, ptr @g
  ret void
}

@g = global i32 0

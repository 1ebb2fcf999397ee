; EXPECT: langref proved
; The loop ends and has no effects.

define void @src(i32 noundef %n) {
entry:
  br label %loop
loop:
  %i = phi i32 [ %n, %entry ], [ %next, %loop ]
  %next = shl i32 %i, 1
  %more = icmp ne i32 %next, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

define void @tgt(i32 noundef %n) {
  ret void
}

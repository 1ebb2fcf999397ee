; EXPECT: langref proved
; The inner loop goes.

define void @src(i32 noundef %n) {
entry:
  br label %outer
outer:
  call void @f()
  br label %loop
loop:
  %i = phi i32 [ 0, %outer ], [ %next, %loop ]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %n
  br i1 %more, label %loop, label %outer
}

define void @tgt(i32 noundef %n) {
entry:
  br label %outer
outer:
  call void @f()
  br label %outer
}

declare void @f()

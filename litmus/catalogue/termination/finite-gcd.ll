; EXPECT: langref proved
; The remainder shrinks.

define void @src(i32 noundef %n, i32 noundef %m) {
entry:
  %x = trunc i32 %n to i8
  %y = trunc i32 %m to i8
  br label %loop
loop:
  %a = phi i8 [ %x, %entry ], [ %b, %body ]
  %b = phi i8 [ %y, %entry ], [ %r, %body ]
  %z = icmp eq i8 %b, 0
  br i1 %z, label %done, label %body
body:
  %r = urem i8 %a, %b
  br label %loop
done:
  ret void
}

define void @tgt(i32 noundef %n, i32 noundef %m) {
  ret void
}

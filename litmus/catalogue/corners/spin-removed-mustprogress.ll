; Under `mustprogress`, a loop without events may be dropped.
; EXPECT: langref proved

define void @src(i32 noundef %n) mustprogress {
entry:
  br label %l
l:
  %c = icmp eq i32 %n, 77
  br i1 %c, label %l, label %x
x:
  ret void
}

define void @tgt(i32 noundef %n) mustprogress {
entry:
  ret void
}

; EXPECT: langref refuted
; No value of the counter ends the recursion.

define void @src(i32 noundef %n) {
  %next = add i32 %n, 1
  call void @src(i32 %next)
  ret void
}

define void @tgt(i32 noundef %n) mustprogress {
  %next = add i32 %n, 1
  call void @tgt(i32 %next)
  ret void
}

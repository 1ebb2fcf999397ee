; The target never returns. Its loop has so many branches that the two sides also pause inside it.
; EXPECT: langref refuted

define void @src(i8 noundef %n) {
  ret void
}

define void @tgt(i8 noundef %n) {
entry:
  br label %head
head:
  %i = phi i8 [ %n, %entry ], [ %next, %latch ]
  br label %test0
test0:
  %bit0 = and i8 %i, 1
  %clear0 = icmp eq i8 %bit0, 0
  br i1 %clear0, label %detour0, label %test1
detour0:
  br label %test1
test1:
  %bit1 = and i8 %i, 2
  %clear1 = icmp eq i8 %bit1, 0
  br i1 %clear1, label %detour1, label %test2
detour1:
  br label %test2
test2:
  %bit2 = and i8 %i, 4
  %clear2 = icmp eq i8 %bit2, 0
  br i1 %clear2, label %detour2, label %test3
detour2:
  br label %test3
test3:
  %bit3 = and i8 %i, 8
  %clear3 = icmp eq i8 %bit3, 0
  br i1 %clear3, label %detour3, label %test4
detour3:
  br label %test4
test4:
  %bit4 = and i8 %i, 16
  %clear4 = icmp eq i8 %bit4, 0
  br i1 %clear4, label %detour4, label %latch
detour4:
  br label %latch
latch:
  %next = add i8 %i, 1
  br label %head
}

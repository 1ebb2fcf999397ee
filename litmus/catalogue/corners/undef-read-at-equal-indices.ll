; Two loads of one uninitialised byte may differ, however its address is written.
; EXPECT: langref refuted

define i8 @src(i64 noundef %i, i64 noundef %j) {
  %a = alloca [4 x i8]
  %c = icmp eq ptr %a, null
  %e = icmp eq i64 %i, %j
  br i1 %e, label %t, label %n
t:
  %p = getelementptr i8, ptr %a, i64 %i
  %q = getelementptr i8, ptr %a, i64 %j
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %r = and i8 %x, 0
  ret i8 %r
n:
  ret i8 0
}

define i8 @tgt(i64 noundef %i, i64 noundef %j) {
  %a = alloca [4 x i8]
  %c = icmp eq ptr %a, null
  %e = icmp eq i64 %i, %j
  br i1 %e, label %t, label %n
t:
  %p = getelementptr i8, ptr %a, i64 %i
  %q = getelementptr i8, ptr %a, i64 %j
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %r = xor i8 %x, %y
  ret i8 %r
n:
  ret i8 0
}

; Two loads of one uninitialised byte may differ, also as conditions.
; EXPECT: langref refuted

define i8 @src(i64 noundef %i, i64 noundef %j) {
  %a = alloca [4 x i8]
  call void @use(ptr %a)
  call void @clear(ptr %a)
  %e = icmp eq i64 %i, %j
  br i1 %e, label %t, label %n
t:
  %p = getelementptr i8, ptr %a, i64 %i
  %q = getelementptr i8, ptr %a, i64 %j
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %c = icmp eq i8 %x, 0
  %d = icmp eq i8 %y, 0
  %s = select i1 %c, i8 3, i8 5
  %w = select i1 %d, i8 3, i8 5
  %r = xor i8 %s, %w
  %z = and i8 %r, 0
  ret i8 %z
n:
  ret i8 0
}

define i8 @tgt(i64 noundef %i, i64 noundef %j) {
  %a = alloca [4 x i8]
  call void @use(ptr %a)
  call void @clear(ptr %a)
  %e = icmp eq i64 %i, %j
  br i1 %e, label %t, label %n
t:
  %p = getelementptr i8, ptr %a, i64 %i
  %q = getelementptr i8, ptr %a, i64 %j
  %x = load i8, ptr %p
  %y = load i8, ptr %q
  %c = icmp eq i8 %x, 0
  %d = icmp eq i8 %y, 0
  %s = select i1 %c, i8 3, i8 5
  %w = select i1 %d, i8 3, i8 5
  %r = xor i8 %s, %w
  %z = and i8 %r, 0
  ret i8 %r
n:
  ret i8 0
}

define void @clear(ptr %p) {
  store i8 undef, ptr %p
  ret void
}

declare void @use(ptr)

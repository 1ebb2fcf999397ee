; %x is known not to be undef on one path only.
; EXPECT: langref refuted

define i32 @u() {
  call void @f()
  ret i32 undef
}

define i32 @src(i1 %c, i32 %n) {
  %x = call i32 @u()
  br i1 %c, label %A, label %B
A:
  %d = icmp eq i32 %x, 0
  %z = call i32 @id(i32 noundef %x)
  %fr = freeze i32 %x
  %n1 = add i32 %n, 1
  br label %J
B:
  %x1 = add i32 %x, 1
  br label %J
J:
  %a = phi i32 [%x, %A], [0, %B]
  %f = phi i32 [%fr, %A], [0, %B]
  %b = phi i32 [%n1, %A], [%x1, %B]
  call void @f()
  call void @three(i32 %a, i32 %f)
  %r = and i32 %b, 0
  ret i32 %r
}

define i32 @tgt(i1 %c, i32 %n) {
  %x = call i32 @u()
  br i1 %c, label %A, label %B
A:
  %d = icmp eq i32 %x, 0
  %z = call i32 @id(i32 noundef %x)
  %fr = add i32 %x, 0
  %n1 = add i32 %n, 1
  br label %J
B:
  %x1 = add i32 %x, 1
  br label %J
J:
  %a = phi i32 [%x, %A], [0, %B]
  %f = phi i32 [%fr, %A], [0, %B]
  %b = phi i32 [%n1, %A], [%x1, %B]
  call void @f()
  call void @three(i32 %a, i32 %f)
  %r = xor i32 %b, %b
  ret i32 %r
}

declare void @f()
declare void @three(i32,i32)
declare i32 @id(i32) memory(none) nounwind willreturn

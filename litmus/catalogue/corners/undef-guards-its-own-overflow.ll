; The comparison and the sum may see different values of undef, so the guard does not justify nsw.
; EXPECT: langref refuted

define i8 @u() {
  call void @f()
  ret i8 undef
}

define i8 @src() {
  %x = call i8 @u()
  %c = icmp ne i8 %x, 127
  %s = add i8 %x, 1
  %r = select i1 %c, i8 %s, i8 0
  ret i8 %r
}

define i8 @tgt() {
  %x = call i8 @u()
  %c = icmp ne i8 %x, 127
  %s = add nsw i8 %x, 1
  %r = select i1 %c, i8 %s, i8 0
  ret i8 %r
}

declare void @f()

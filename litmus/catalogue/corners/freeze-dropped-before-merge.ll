; The frozen value passes the head of a loop before it is used.
; EXPECT: langref refuted

define i8 @u() {
  %c = call i1 @more()
  %v = select i1 %c, i8 undef, i8 0
  ret i8 %v
}

define i8 @src() {
  %x = call i8 @u()
  %z = call i8 @id(i8 noundef %x)
  br label %L
L:
  %p = phi i8 [%x, %0], [%y, %L]
  %o = or i8 %p, 1
  %d = udiv i8 1, %o
  %f = freeze i8 %p
  %y = call i8 @u()
  %again = call i1 @more()
  br i1 %again, label %L, label %E
E:
  ret i8 %f
}

define i8 @tgt() {
  %x = call i8 @u()
  %z = call i8 @id(i8 noundef %x)
  br label %L
L:
  %p = phi i8 [%x, %0], [%y, %L]
  %o = or i8 %p, 1
  %d = udiv i8 1, %o
  %f = add i8 %p, 0
  %y = call i8 @u()
  %again = call i1 @more()
  br i1 %again, label %L, label %E
E:
  ret i8 %f
}

declare i1 @more()
declare i8 @id(i8) memory(none) nounwind willreturn

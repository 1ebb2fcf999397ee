; %a implies %b on both paths, unless %x is undef.
; EXPECT: langref refuted

define i1 @u() {
  call void @f()
  ret i1 undef
}

define i1 @src(i1 %c, i1 noundef %y) {
  %x = call i1 @u()
  br label %L
L:
  %a = phi i1 [false, %0], [%x, %L]
  %b = phi i1 [%y, %0], [%x, %L]
  %again = call i1 @more()
  br i1 %again, label %L, label %E
E:
  %n = xor i1 %a, true
  %r = or i1 %n, %b
  %k = or i1 %r, true
  ret i1 %k
}

define i1 @tgt(i1 %c, i1 noundef %y) {
  %x = call i1 @u()
  br label %L
L:
  %a = phi i1 [false, %0], [%x, %L]
  %b = phi i1 [%y, %0], [%x, %L]
  %again = call i1 @more()
  br i1 %again, label %L, label %E
E:
  %n = xor i1 %a, true
  %r = or i1 %n, %b
  %k = or i1 %r, true
  ret i1 %r
}

declare void @f()
declare i1 @more()

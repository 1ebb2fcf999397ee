; If %n is 2, then %x is poison, and the target may pick false for %a and true for %b.
; NEVER: proved

declare void @g() nounwind

define i1 @src(i8 noundef %n) {
entry:
  %x = trunc nuw i8 %n to i1
  %r = freeze i1 %x
  br i1 %r, label %A, label %B
A:
  call void @g()
  ret i1 false
B:
  call void @g()
  ret i1 false
}

define i1 @tgt(i8 noundef %n) {
entry:
  %x = trunc nuw i8 %n to i1
  call void @g()
  %y = or i1 %x, true
  %a = freeze i1 %y
  %b = freeze i1 %x
  %na = xor i1 %a, true
  %r = and i1 %na, %b
  ret i1 %r
}

; Each store chooses anew, so the two bytes of the result may differ.
; NEVER: proved

define i16 @src(ptr %p, i1 %c, i1 noundef %d) {
e:
  %x = sext i1 %c to i16
  store i16 %x, ptr %p
  br i1 %d, label %a, label %o
a:
  ret i16 %x
o:
  ret i16 0
}

define i16 @tgt(ptr %p, i1 %c, i1 noundef %d) {
e:
  %x = sext i1 %c to i16
  store i16 %x, ptr %p
  %t = trunc i16 %x to i8
  store i8 %t, ptr %p
  br i1 %d, label %a, label %o
a:
  %r = load i16, ptr %p
  ret i16 %r
o:
  ret i16 0
}

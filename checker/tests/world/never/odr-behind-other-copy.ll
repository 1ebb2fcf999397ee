; Only another copy of @o leads to %y, where the target relies on the body of @o2.
; NEVER: proved
define i64 @src() {
e:
  %c = call i1 @o()
  br i1 %c, label %y, label %n
n:
  ret i64 0
y:
  %v = call i64 @o2()
  ret i64 %v
}
define i64 @tgt() {
e:
  %c = call i1 @o()
  br i1 %c, label %y, label %n
n:
  ret i64 0
y:
  %v = call i64 @o2()
  ret i64 0
}
define linkonce_odr i1 @o() {
  ret i1 false
}
define linkonce_odr i64 @o2() {
  ret i64 0
}

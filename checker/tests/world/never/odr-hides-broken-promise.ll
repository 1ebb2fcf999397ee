; Only another copy of @o leads to the call of @k2, which breaks its promise.
; NEVER: proved, for `memory` on @k2
define i64 @src() {
e:
  %c = call i1 @o()
  br i1 %c, label %y, label %n
n:
  ret i64 0
y:
  call void @k()
  ret i64 0
}
define i64 @tgt() {
e:
  %c = call i1 @o()
  br i1 %c, label %y, label %n
n:
  ret i64 0
y:
  call void @k2()
  ret i64 0
}
@a = global i64 0
@b = global i64 0
@t = thread_local global i64 0
@u = thread_local global i64 0
define linkonce_odr i1 @o() {
  ret i1 false
}
define void @k() {
  store i64 1, ptr @a
  ret void
}
define void @k2() memory(none) {
  store i64 1, ptr @a
  ret void
}

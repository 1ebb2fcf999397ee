; Another copy of @f may be undefined where the source does not call it.
; EXPECT: langref refuted

define linkonce_odr i32 @f(i32 %x) {
  ret i32 0
}

define i32 @src(i1 noundef %c, i32 %x) {
  br i1 %c, label %a, label %b
a:
  %r = call i32 @f(i32 %x)
  ret i32 %r
b:
  ret i32 1
}

define i32 @tgt(i1 noundef %c, i32 %x) {
  %r = call i32 @f(i32 %x)
  %s = select i1 %c, i32 %r, i32 1
  ret i32 %s
}

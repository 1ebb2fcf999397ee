; The pointer leads to the body.
; EXPECT: langref proved

define i8 @likely(i8 %x) {
  %r = add i8 %x, 1
  ret i8 %r
}

define i8 @src(ptr %f, i8 %x) {
  %v = call i8 %f(i8 %x)
  ret i8 %v
}

define i8 @tgt(ptr %f, i8 %x) {
  %c = icmp eq ptr %f, @likely
  br i1 %c, label %t, label %e
t:
  %v = add i8 %x, 1
  ret i8 %v
e:
  %w = call i8 %f(i8 %x)
  ret i8 %w
}

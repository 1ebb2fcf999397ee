; A function is called by its address alone.
; EXPECT: langref proved

declare i8 @likely(i8)

define i8 @src(ptr %f, i8 %x) {
  %v = call i8 %f(i8 %x)
  ret i8 %v
}

define i8 @tgt(ptr %f, i8 %x) {
  %c = icmp eq ptr %f, @likely
  br i1 %c, label %t, label %e
t:
  %v = call i8 @likely(i8 %x)
  ret i8 %v
e:
  %w = call i8 %f(i8 %x)
  ret i8 %w
}

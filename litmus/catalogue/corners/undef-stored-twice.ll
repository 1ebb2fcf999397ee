; Two copies of an undef byte may differ when they are loaded together.
; EXPECT: langref refuted

define i8 @src() {
  %a = alloca i8
  %b = alloca [2 x i8], align 2
  %c = icmp eq ptr %a, null
  %x = load i8, ptr %a
  %r = and i8 %x, 0
  ret i8 %r
}

define i8 @tgt() {
  %a = alloca i8
  %b = alloca [2 x i8], align 2
  %c = icmp eq ptr %a, null
  %x = load i8, ptr %a
  store i8 %x, ptr %b
  %b1 = getelementptr i8, ptr %b, i64 1
  store i8 %x, ptr %b1
  %w = load i16, ptr %b
  %u = urem i16 %w, 257
  %r = trunc i16 %u to i8
  ret i8 %r
}

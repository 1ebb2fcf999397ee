; A string is empty if its first byte is zero.
; EXPECT: langref proved

define i1 @src(ptr %p) {
  %l = call i64 @strlen(ptr %p)
  %c = icmp eq i64 %l, 0
  ret i1 %c
}

define i1 @tgt(ptr %p) {
  %v = load i8, ptr %p
  %c = icmp eq i8 %v, 0
  ret i1 %c
}

declare i64 @strlen(ptr)

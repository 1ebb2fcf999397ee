; A wide integer is made of its bytes, the lowest first.
; EXPECT: langref proved

define i32 @src(ptr %p) {
  %v = load i256, ptr %p, align 1
  %s = lshr i256 %v, 48
  %r = trunc i256 %s to i32
  ret i32 %r
}

define i32 @tgt(ptr %p) {
  %q = getelementptr i8, ptr %p, i64 6
  %r = load i32, ptr %q, align 1
  ret i32 %r
}

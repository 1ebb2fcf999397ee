; A remainder is the dividend less the quotient times the divisor.
; EXPECT: langref proved

define i64 @src(i64 noundef %x, i64 noundef %y) {
  %r = srem i64 %x, %y
  ret i64 %r
}

define i64 @tgt(i64 noundef %x, i64 noundef %y) {
  %d = sdiv i64 %x, %y
  %m = mul i64 %y, %d
  %r = sub i64 %x, %m
  ret i64 %r
}

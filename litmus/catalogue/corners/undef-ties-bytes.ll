; The source cannot compute 255, but each byte in memory stands alone, and may hold its part of 255.
; EXPECT: langref proved

define void @src(ptr noundef %out) {
entry:
  %wide = sext i8 undef to i16
  store i16 %wide, ptr %out
  ret void
}

define void @tgt(ptr noundef %out) {
entry:
  store i16 255, ptr %out
  ret void
}

; Other modules still call it with the C convention.
; EXPECT: langref refuted

define i32 @src(i32 %x) {
  ret i32 %x
}

define fastcc i32 @tgt(i32 %x) {
  ret i32 %x
}

; It holds its initial value, whichever side names it.
; EXPECT: langref proved

@g = internal global i32 3

define i32 @src() {
  ret i32 3
}

define i32 @tgt() {
  %v = load i32, ptr @g
  ret i32 %v
}
